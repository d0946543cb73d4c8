import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { startContenders } from './contenders';
import type { Contender } from './job';
import { Stage } from './stage';
import { Table } from './table';
import { crowd, debugAndFix } from './workloads/agents';
import { items, sequence } from './workloads/commands';
import { crashInCommand, crashInConversation } from './workloads/crashes';
import { editor } from './workloads/editor';
import { idle } from './workloads/idle';
import { approval, oneStep } from './workloads/latency';
import { snapshots } from './workloads/snapshots';
import type { Workload } from './workloads/workload';

const WORKLOADS = [
  idle,
  oneStep,
  approval,
  sequence,
  items,
  debugAndFix,
  crowd,
  crashInConversation,
  crashInCommand,
  snapshots,
  editor,
];

const { positionals: names, values } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string' }, only: { type: 'string', multiple: true } },
});

function workloadNamed(name: string): Workload {
  const found = WORKLOADS.find((workload) => workload.name === name);
  if (!found)
    throw new Error(
      `no workload is called ${name}. There are: ${WORKLOADS.map((one) => one.name).join(', ')}`,
    );
  return found;
}

/** Each round has every contender, so that a noisy minute hits them alike. */
async function compare(workloads: Workload[], contenders: Contender[], stage: Stage): Promise<Table> {
  const table = new Table(contenders.map(({ name }) => name));
  for (const workload of workloads) {
    async function measure(contender: Contender): Promise<void> {
      const figures = await workload.measure(contender, stage);
      console.error(contender.name, figures);
      table.add(contender.name, figures);
    }
    for (let round = 0; round < Number(values.rounds ?? workload.rounds); round++) {
      if (workload.together) await Promise.all(contenders.map(measure));
      else for (const contender of contenders) await measure(contender);
    }
  }
  return table;
}

async function main(): Promise<void> {
  const workloads = names.length > 0 ? names.map(workloadNamed) : WORKLOADS;
  const stage = await Stage.open();
  const contenders = await startContenders(stage, values.only);
  try {
    const chosen = contenders.filter(({ name }) => values.only?.includes(name) ?? true);
    const table = await compare(workloads, chosen, stage);
    console.log(
      `${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}\n\n${table.toString()}`,
    );
  } finally {
    for (const contender of contenders.toReversed()) await contender.stop();
    await stage.close();
  }
}

void main();
