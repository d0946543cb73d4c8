import { timeOf, type Workload } from './workload';

export const sequence: Workload = {
  name: 'sequence',
  rounds: 3,
  async measure(contender, stage) {
    const commands = Array.from({ length: 200 }, (_, index) => `echo ${index}`);
    return {
      '200 shell steps in sequence, s': await timeOf(contender, { kind: 'sequence', commands }, stage),
    };
  },
};

export const items: Workload = {
  name: 'items',
  rounds: 3,
  async measure(contender, stage) {
    const time = await timeOf(contender, { kind: 'items', count: 1000, limit: 16 }, stage);
    return { '1,000 items, 16 at a time, s': time };
  },
};
