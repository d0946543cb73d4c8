import { HANDED_BACK, withPersonMessages, withText } from '../protocol/person-messages';
import type { Message } from '../protocol/step';
import type { AgentState, Orders } from './agent';

// What a person's steering does to an agent's state.

const REPLY_AGAIN =
  'Your reply has not been passed on, because a person stepped in while you wrote it. Take in what they say, do what it calls for, and then give your final reply again in full.';
const TAKEN_OVER =
  'A person has taken over this conversation. Answer them directly, and use your tools as before. Your final reply is not due until they hand the conversation back.';

/** A message that the agent has already is not added again. */
export function obey(state: AgentState, { isPaused, terminal, inbox = [] }: Orders): void {
  const added = inbox.filter(({ number }) => number > lastReceived(state));
  Object.assign(state, { isPaused, terminal });
  if (added.length > 0) state.inbox = [...(state.inbox ?? []), ...added];
}

export function lastReceived({ inbox, heard = 0 }: AgentState): number {
  return inbox?.at(-1)?.number ?? heard;
}

/** Puts what is in the inbox into the turn that is about to begin. From then on, that turn stays as it is. */
export function beginTurn(state: AgentState, isChat: boolean): void {
  if (isChat && !state.chat) state.message = withText(state.message, TAKEN_OVER);
  if (!isChat && state.chat) state.message = withText(state.message, HANDED_BACK);
  state.chat = isChat ? 'answering' : undefined;
  if (state.inbox) Object.assign(state, { told: state.inbox, heard: lastReceived(state), inbox: undefined });
}

/** Takes back the step's ending if a person has stepped in since its last turn began. */
export function reopen(state: AgentState): boolean {
  // A program that failed before it had a conversation would not know its task.
  if (!state.conversation || !(state.inbox || state.terminal)) return false;
  Object.assign(state, { message: { text: REPLY_AGAIN }, repairs: 0, stumbles: 0 });
  state.chat &&= 'answered';
  return true;
}

/** What it was about to be told, but for its inbox, which the run has too. A chat ends with its step. */
export function unsentMessage({ message, told, chat }: AgentState): Message {
  const unsent = withPersonMessages(message, told);
  return chat ? withText(unsent, HANDED_BACK) : unsent;
}
