import { writeFileSync } from 'node:fs';
import type { Host } from '../context';
import { settleWatches } from '../sandbox/watch';
import { endProcesses } from './processes';

/** Ends the jobs of a step or of a whole run, and keeps any that is about to start from doing so. */
export async function endJobs({ home }: Host, spool: string): Promise<void> {
  writeFileSync(home.spool(spool).create().file('ended'), '');
  await endProcesses(spool);
  await settleWatches(home);
}
