import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import type { Contender } from '../../job';
import type { Stage } from '../../stage';
import { startChild } from '../child';

const TASK_QUEUE = 'hand-written';

/** A workflow for each job, as one would write it with Temporal alone. */
export async function handWritten(name: string, address: string, { root, env }: Stage): Promise<Contender> {
  const bundle = join(root, 'hand-written.bundle.js');
  const workflowsPath = join(__dirname, 'workflows.ts');
  writeFileSync(
    bundle,
    (await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') })).code,
  );
  const startWorker = (): Promise<ChildProcess> =>
    startChild(join(__dirname, 'worker.ts'), [address, TASK_QUEUE, bundle], env);
  let worker = await startWorker();
  const connection = await Connection.connect({ address });
  const client = new Client({ connection });

  return {
    name,
    async start(job, folder) {
      const options = { workflowId: randomUUID(), taskQueue: TASK_QUEUE, args: [job, folder] };
      const handle = await client.workflow.start(job.kind, options);
      return {
        ended: async () => void (await handle.result()),
        untilAsked: () => handle.query('asked'),
        approve: () => handle.signal('approve'),
      };
    },
    commandLine: [join(__dirname, 'one-step.js'), address, TASK_QUEUE],
    pid: () => Promise.resolve(Number(worker.pid)),
    recover: async () => void (worker = await startWorker()),
    async stop() {
      worker.kill('SIGKILL');
      await connection.close();
    },
  };
}
