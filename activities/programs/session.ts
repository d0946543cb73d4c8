import { addUsage, NO_USAGE, subtractUsage, type Usage } from '../../protocol/usage';
import type { Transcript } from './transcript';

/** A conversation that a program keeps. As JSON, it is a turn's `conversation`. */
export interface Session {
  id: string;
  /** What has been counted of it so far. */
  counted: Usage;
  /** An invocation ended with no report, and the program's totals may leave that one out. */
  hasGap: boolean;
  /** The cost of its dearest request. Format 1 kept none. */
  dearestUsd?: number;
}

/** What one invocation used, and the session after it. */
export function countUsage(
  before: Session | undefined,
  transcript: Transcript,
): { usage: Usage; session?: Session } {
  const { session: id, spending } = transcript;
  const { total } = spending;
  const seen = spending.usage(true);
  const counted = before?.counted ?? NO_USAGE;
  const added = total && subtractUsage(total, counted);
  const leastUsd = before?.hasGap || spending.hasEstimates ? spending.reported.costUsd : 0;
  const isWhole = added && added.inputTokens > 0 && added.costUsd >= leastUsd;
  const usage = addUsage(
    isWhole ? added : seen,
    transcript.isMidRequest ? spending.brokenOff(transcript.text.length) : NO_USAGE,
  );
  if (!id) return { usage, session: before };
  const dearestUsd = Math.max(before?.dearestUsd ?? 0, spending.dearestUsd);
  return {
    usage,
    session: { id, counted: total ?? addUsage(counted, spending.reported), hasGap: !total, dearestUsd },
  };
}
