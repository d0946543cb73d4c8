import type { Continuation, Result } from '../interpreter';
import { hashOf } from '../interpreter/journal/entry';
import type { AgentSpec } from '../protocol/step';
import type { Memory } from './carried';

// How a step with `continue=` takes up the conversation of an earlier one.

const FOLLOW_UP =
  'This is a new task. Files may have changed since you last looked. What you were told about the form of your last reply no longer holds.';
const RECAP =
  'You have worked on this before, in a conversation that is no longer at hand. This is what you were asked, and what you replied. The files have what you did.';

/** What an agent step starts from. */
export interface Opening {
  prompt: string;
  /** The conversation that it continues. */
  continued?: { at: string; recap: string };
}

/** A digest of all that a conversation is bound to. The compiler cannot know a runner, a folder or a variable's value. */
export function bindingOf({ effort, env, schema, ...fixed }: AgentSpec, cwd: string): string {
  return hashOf([fixed, cwd]);
}

/** A conversation that is bound to anything else is not taken up, so no step gets the tools of another. */
export function openingOf(prompt: string, continues: Continuation | undefined, binding: string): Opening {
  if (!continues) return { prompt };
  const { head, recap } = continues;
  return head?.binding === binding
    ? { prompt: `${FOLLOW_UP}\n\n${prompt}`, continued: { at: head.at, recap } }
    : { prompt: `${RECAP}\n\n${recap}\n\nThis is your task now.\n\n${prompt}` };
}

/** What a program that has lost its conversation must hear, beside this execution's own messages. */
export function taskOf({ prompt, continued }: Opening, isRetry: boolean): string {
  if (!continued) return prompt;
  return isRetry ? `${continued.recap}\n\n${prompt}` : continued.recap;
}

/** The result of an agent step, with where its conversation stands. One that timed out has left only a memory. */
export function withConversation(
  { reached, ...result }: AgentOutcome,
  memory: Memory | undefined,
  binding: string,
): Result {
  const at = reached ?? memory?.conversation;
  return at ? { ...result, conversation: { at, binding } } : result;
}

export interface AgentOutcome extends Result {
  /** The conversation after its last turn. */
  reached?: string;
}
