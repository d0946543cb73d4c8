import { describeEnd, type JobEnd } from '../jobs/job';
import type { Launch } from './command';
import { classifyFailure, type Failure, limitResetTime, type ProgramFailureKind } from './failures';
import type { Ending, Transcript } from './transcript';

/** How an invocation ended. An exit code never decides that it succeeded. */
export type End =
  | { how: 'replied'; text: string }
  /** At the budget, for a person, or because the step was cancelled. */
  | { how: 'stopped' }
  | { how: ProgramFailureKind | 'interrupted' | 'stalled'; reason: string; until?: number };

const SIGNAL_CODES = [129, 130, 137, 143];
/** Warnings, and the frames of a stack. */
const NOISE = /^(warning\b|yolo mode|ripgrep|\s+at ).*\n?/gim;

/** Why a program that is still running should be ended now, if it should. */
export function endSoFar(transcript: Transcript, launch: Launch, isIdle: boolean): End | undefined {
  const { ending, limit } = transcript;
  if (ending) return isIdle ? stated(ending) : undefined;
  if (limit) return failed({ ...limit, status: 429 });
  if (isAtBudget(transcript, launch)) return { how: 'stopped' };
  return isIdle ? { how: 'stalled', reason: 'it went silent' } : undefined;
}

function isAtBudget({ spending, isBetweenRequests, text }: Transcript, launch: Launch): boolean {
  const { costUsd } = spending.usage();
  // Its requests may have outgrown the reserve.
  const limitUsd = launch.remainingUsd - Math.max(0, spending.dearestUsd - launch.reserveUsd);
  const knowsItsCost = !spending.hasEstimates && costUsd === spending.reported.costUsd;
  if (launch.program.keepsBudget && knowsItsCost && limitUsd === launch.remainingUsd) return false;
  // A tool call is left to finish, unless the program was too quick to be caught before it.
  // So is text, which may be its final reply. Both that request and the one before may have been counted.
  const excusedUsd = text ? 2 * spending.dearestUsd : spending.lastUsd;
  const spentUsd = isBetweenRequests ? costUsd : spending.reported.costUsd - excusedUsd;
  return spentUsd > 0 && spentUsd >= limitUsd;
}

export function endAtExit({ ending, limit, hasBegun }: Transcript, exit: JobEnd, stderr: string): End {
  if (ending) return stated(ending);
  if (limit) return failed({ ...limit, status: 429 });
  if (exit.how === 'over-limit') return { how: 'interrupted', reason: describeEnd(exit).replace(/;.*/, '') };
  if (exit.how === 'output-lost') return { how: 'interrupted', reason: describeEnd(exit) };
  if (exit.how !== 'exited') return { how: 'interrupted', reason: 'it vanished, as in a reboot' };
  const reason = `it exited with code ${exit.code} and no result`;
  // Some programs are a launcher, which exits with 1 when its child is killed.
  if (SIGNAL_CODES.includes(exit.code) || (exit.code !== 0 && hasBegun))
    return { how: 'interrupted', reason };
  const words = stderr.replace(NOISE, '').trim();
  return failed({ message: words ? `${reason}: ${words}` : reason });
}

/** A program whose final reply used up its share has finished. If it were resumed, it would only say so. */
export function unlessFinished(end: End, { hasFinished, text }: Transcript, { agent }: Launch): End {
  const isReply = end.how === 'stopped' && hasFinished && text.trim() !== '' && !agent.schema;
  return isReply ? stated({ reply: text }) : end;
}

function stated(ending: Ending): End {
  if ('failure' in ending) return failed(ending.failure);
  return 'reply' in ending ? { how: 'replied', text: ending.reply.trim() } : { how: 'stopped' };
}

function failed(failure: Failure): End {
  return { how: classifyFailure(failure), reason: failure.message, until: limitResetTime(failure) };
}
