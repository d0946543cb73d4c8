import { escapeTags, quoted } from '../protocol/tags';
import type { AgentRequest, Continuation, ConversationHead, Result } from './effects';
import { asText } from './values';

/** Beside the first, a recap has this many of the latest exchanges. */
const LATEST_IN_RECAP = 3;

/** What the steps that `continue=` joins have said so far. It never changes, so branches can share one. */
export interface Conversation {
  /** Absent if the runner does not hold all of it. */
  head?: ConversationHead;
  /** The skill that it began with, which is part of who the agent is. */
  slashCommand?: string;
  exchanges: { prompt: string; result: Result }[];
}

export function extended(
  earlier: Conversation | undefined,
  { prompt, slashCommand }: AgentRequest,
  result: Result,
): Conversation {
  const { conversation: head } = result;
  // A step that ended before its first turn did has left the conversation without its prompt.
  const wasHeard = head?.at !== earlier?.head?.at;
  const exchanges = [...(earlier?.exchanges ?? []), { prompt, result }];
  return {
    head: wasHeard ? head : undefined,
    slashCommand,
    exchanges: exchanges.toSpliced(1, Math.max(0, exchanges.length - 1 - LATEST_IN_RECAP)),
  };
}

export function continuationOf({ head, exchanges }: Conversation): Continuation {
  const told = exchanges.flatMap(({ prompt, result: { output, error } }) => [
    `<earlier_task>\n${prompt}\n</earlier_task>`,
    output === '' ? [] : quoted('your_reply', asText(output)),
    error === undefined ? [] : `That step failed: ${escapeTags(error)}`,
  ]);
  return { head, recap: told.flat().join('\n\n') };
}
