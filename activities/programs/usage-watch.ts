import { statSync } from 'node:fs';
import type { Usage } from '../../protocol/usage';
import type { ActivityContext } from '../context';
import { readTally, writeTally } from '../models/tally';
import type { Launch } from './command';
import { SessionLog } from './session-log';
import { stateFolder } from './state';
import type { Transcript } from './transcript';

/** Returns a function that brings the count up to date from the program's log, if it keeps one. */
export function usageWatch(
  activity: ActivityContext,
  { name, agent, program, job }: Launch,
  transcript: Transcript,
): () => void {
  if (!program.log) return () => undefined;
  const folder = stateFolder(activity, { name, agent });
  const begunAt = (): number => statSync(job.file('begun'), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  const log = new SessionLog(program.log, folder, job.file('session.jsonl'), begunAt);
  // The log may have been changed since an earlier worker read it.
  let noted: Usage = readTally(job);
  transcript.spending.atLeast(noted);
  return () => {
    log.catchUp(transcript);
    const { reported } = transcript.spending;
    if (reported.costUsd > noted.costUsd) writeTally(job, (noted = reported));
  };
}
