import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Contender } from '../../job';
import type { Stage } from '../../stage';
import { startChild } from '../child';
import type { Order } from './runner';

/** LangGraph with its SQLite checkpointer, in a process of its own so that it can be killed. */
export async function langGraph({ root, env }: Stage): Promise<Contender> {
  const startRunner = (): Promise<ChildProcess> =>
    startChild(join(__dirname, 'runner.ts'), [join(root, 'langgraph.db')], env);
  let runner = await startRunner();
  let current: Omit<Order, 'action'>;
  let done: Promise<void>;

  function order(action: Order['action']): Promise<void> {
    runner.send({ ...current, action });
    return (done = once(runner, 'message').then((reply) => {
      const [{ error }] = reply as [{ error?: string }];
      if (error) throw new Error(error);
    }));
  }

  return {
    name: 'LangGraph',
    start(job, folder) {
      current = { job, folder, thread: randomUUID() };
      void order('start');
      return Promise.resolve({ ended: () => done, untilAsked: () => done, approve: () => order('approve') });
    },
    pid: () => Promise.resolve(Number(runner.pid)),
    async recover() {
      runner = await startRunner();
      void order('recover');
    },
    stop: () => Promise.resolve(void runner.kill('SIGKILL')),
  };
}
