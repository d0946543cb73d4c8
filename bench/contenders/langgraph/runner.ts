import { Command } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import type { Job } from '../../job';
import { graphOf } from './graphs';

export interface Order {
  action: 'start' | 'approve' | 'recover';
  job: Job;
  folder: string;
  thread: string;
}

const checkpointer = SqliteSaver.fromConnString(process.argv[2] ?? '');

async function carryOut({ action, job, folder, thread }: Order): Promise<void> {
  const input = { start: {}, approve: new Command({ resume: 'yes' }), recover: null }[action];
  await graphOf(job, folder)
    .compile({ checkpointer })
    .invoke(input, {
      configurable: { thread_id: thread },
      recursionLimit: 1000,
      maxConcurrency: job.kind === 'items' ? job.limit : undefined,
    });
}

process.on('message', (order: Order) => {
  carryOut(order).then(
    () => process.send?.({}),
    (error: Error) => process.send?.({ error: error.stack }),
  );
});
process.send?.('ready');
