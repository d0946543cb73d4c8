import { writeSoon } from '../../storage/backlog';
import { isDiskFull } from '../../storage/disk-space';
import type { WorkerContext } from '../context';
import { settleWatches } from '../sandbox/watch';
import { endProcesses } from './processes';

/**
 * Ends the jobs of a step or of a whole run, and keeps any that is about to start from doing so. It needs no
 * activity, no spool folder and no room on the disk.
 */
export async function endJobs({ home }: Pick<WorkerContext, 'home'>, spool: string): Promise<void> {
  writeSoon(home.spool(spool).file('ended'), '', 'replace');
  await endProcesses(spool);
  // On a full disk, that is left to the next command.
  await settleWatches(home).catch((error: unknown) => {
    if (!isDiskFull(error)) throw error;
  });
}
