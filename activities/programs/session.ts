import { addUsage, NO_USAGE, subtractUsage, type Usage } from '../../protocol/usage';
import type { Transcript } from './transcript';

/** A conversation that a program keeps. As JSON, it is a turn's `conversation`. */
export interface Session {
  id: string;
  /** What has been counted of it so far. */
  counted: Usage;
  /** An invocation ended with no report, and the program's totals may leave that one out. */
  hasGap: boolean;
}

/** What one invocation used, and the session after it. */
export function countUsage(
  before: Session | undefined,
  transcript: Transcript,
): { usage: Usage; session?: Session } {
  const { session: id, total, usage: seen } = transcript;
  const counted = before?.counted ?? NO_USAGE;
  const added = total && subtractUsage(total, counted);
  const usage = !added || added.costUsd < (before?.hasGap ? seen.costUsd : 0) ? seen : added;
  return { usage, session: id ? { id, counted: total ?? addUsage(counted, seen), hasGap: !total } : before };
}
