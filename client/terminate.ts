import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { TenutoError } from '../project/errors';
import { earlierSpoolsIn } from '../protocol/names';
import { DIST } from '../storage/package';
import type { Engine } from './engine';
import { unlessMissing } from './missing';
import { type Description, firstRunIdOf } from './run-reader';

const END_PROCESSES = join(DIST, 'worker', 'end-processes.js');

/** For a run that cannot end by itself. Its history keeps what it had finished. */
export async function terminate(engine: Engine, info: Description, reason: string): Promise<void> {
  const { workflowId, runId } = info;
  await engine.call(({ workflow }) =>
    workflow.getHandle(workflowId, runId).terminate(reason).catch(unlessMissing),
  );
  await endProcesses(engine, info);
}

/** Those on this machine, also from before a resume. */
export async function endProcesses({ home }: Engine, info: Description): Promise<void> {
  const earlier = earlierSpoolsIn(info.memo);
  await promisify(execFile)(process.execPath, [
    END_PROCESSES,
    home.path,
    firstRunIdOf(info),
    ...earlier,
  ]).catch(({ stderr }: { stderr: string }) => {
    throw new TenutoError(`the processes of ${info.workflowId} could not be ended: ${stderr.trim()}`);
  });
}
