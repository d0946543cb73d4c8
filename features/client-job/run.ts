import { join } from 'node:path';
import { type ActivityContext, detachSignal } from '../../activities/context';
import { describeEnd, runJob } from '../../activities/jobs/job';
import type { OperationCall } from '../../interpreter/steps/operation';
import { DIST } from '../../storage/package';

const MAIN = join(DIST, 'features', 'client-job', 'main.js');
const OUTPUT_BYTES = 32 * 2 ** 20;
const ATTEMPTS = 3;
/** How a shell reports SIGKILL and SIGTERM. */
const KILLED = [137, 143];

/** Runs a client operation as a job, with the variables of whoever started the run. */
export async function runClientJob(
  { step, context, variables, home }: ActivityContext,
  call: OperationCall,
): Promise<unknown> {
  const job = {
    argv: [process.execPath, MAIN, call.operation, step.part('memory').path],
    cwd: context.cwd,
    env: { ...variables, TENUTO_HOME: home.path, TENUTO_RUN: context.run },
    stdin: JSON.stringify(call.arguments),
  };
  for (let attempt = 1; ; attempt++) {
    const spool = step.part(attempt - 1);
    const end = await runJob(spool, () => job, detachSignal());
    if (end.how === 'exited' && end.code === 0)
      return JSON.parse(spool.read('stdout', 0, OUTPUT_BYTES).toString()) as unknown;
    const wasCutShort = end.how === 'interrupted' || (end.how === 'exited' && KILLED.includes(end.code));
    if (!wasCutShort || attempt === ATTEMPTS)
      throw new Error(spool.tail('stderr', 64_000).trim() || describeEnd(end));
  }
}
