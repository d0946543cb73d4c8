import { modelsFor } from '../../project/model-choice';
import type { PartContext, Turn, TurnRequest } from '../../protocol/step';
import { writeDurably } from '../../storage/files';
import type { Spool } from '../../storage/spool';
import type { ActivityContext, WorkerContext } from '../context';
import { readTally } from '../models/tally';

const MARK = 'interrupted';

/**
 * Asks a turn to make no further request, because a person has stepped in. A cancellation would break off the request
 * that is under way, which is paid for.
 */
export function interruptTurn({ home }: WorkerContext, { context }: { context: PartContext }): Promise<void> {
  return interrupt(home.spool(context.spool).part(context.part));
}

export async function interrupt(turn: Spool): Promise<void> {
  if (!isInterrupted(turn)) await writeDurably(turn.file(MARK), '');
}

export function isInterrupted(turn: Spool): boolean {
  return turn.has(MARK);
}

/** A turn that leaves its message to the next one. Its earlier attempts may have cost something. */
export function unmadeTurn(activity: ActivityContext, request: TurnRequest): Turn {
  const { persona: agent, context, conversation = '', message, progress } = request;
  const model = modelsFor(agent, activity.settings)[0] ?? agent.runner;
  const usage = readTally(activity.partOf(context));
  return { next: 'continue', isShort: true, conversation, message, model, usage, progress };
}
