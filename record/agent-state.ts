import { withPersonMessages } from '../protocol/person-messages';
import type { Turn } from '../protocol/step';
import { escapeTags } from '../protocol/tags';
import { addUsage, NO_USAGE, wantedUsd } from '../protocol/usage';
import type { AgentInput, AgentResult, AgentState, Expectation } from './agent';
import { unsentMessage } from './agent-steering';
import type { Memory } from './carried';
import type { Opening } from './continuation';
import { readReply, replyInstructions } from './reply';

const MAX_REPAIRS = 2;
const MAX_STUMBLES = 10;

export type AgentEnding = Omit<AgentResult, 'state'>;

/** With a memory, it continues the conversation of an attempt that failed or was cancelled. */
export function firstState(
  { name, prompt, continued, expectation }: Opening & { name: string; expectation: Expectation },
  { conversation, error, unsent, unheard }: Memory = {},
): Omit<AgentState, 'grant'> {
  // An attempt that got no further than the conversation which it continued has not heard its prompt.
  const isFollowUp = continued !== undefined && (!conversation || conversation === continued.at);
  const task =
    conversation && !isFollowUp
      ? `That attempt failed: ${escapeTags(error ?? 'it was stopped')}\n\nTry again, going on from where you are.`
      : prompt;
  const text = [task, replyInstructions(expectation)].filter(Boolean).join('\n\n').trim() || name;
  const start = isFollowUp
    ? {
        message: unsent && 'isFollowUp' in unsent ? unsent : { text, isFollowUp },
        conversation: continued.at,
      }
    : { message: unsent ?? { text }, conversation };
  const message = withPersonMessages(start.message, unheard);
  return { ...start, message, usage: NO_USAGE, parts: 0, repairs: 0, stumbles: 0 };
}

/** One that was `interrupted` never replied to its last message. */
export function memoryOf(state: AgentState, interrupted: boolean, error?: string): Memory {
  return { conversation: state.conversation, error, unsent: interrupted ? unsentMessage(state) : undefined };
}

/** What is left of its slice of the budget. */
export function heldUsd({ grant, usage }: AgentState): number {
  return grant.limitUsd - usage.costUsd;
}

/** Whether it can take a turn without a word to the run. The last of a budget is used, though it is less than it wants. */
export function holdsEnough(state: AgentState): boolean {
  const { grant, usage, need } = state;
  if (need?.isOverDailyBudget) return false;
  if (grant.once) return heldUsd(state) > 0;
  return usage.costUsd < grant.renewAtUsd && heldUsd(state) > 0 && heldUsd(state) >= wantedUsd(need);
}

/** Moves the agent's state past a turn. Returns the step's ending if that was the last. */
export function actOn(turn: Turn, { state, expectation, persona }: AgentInput): AgentEnding | undefined {
  state.conversation = turn.conversation;
  state.model = turn.model;
  state.usage = addUsage(state.usage, turn.usage);
  state.parts++;
  state.need = turn.need;
  state.progress = turn.progress;
  state.servedTerminal = state.turnTerminal ?? state.servedTerminal;
  state.reservedUsd = state.told = state.turnTerminal = undefined;
  if (turn.next !== 'continue') state.stumbles = 0;
  else if (!turn.isShort) state.stumbles++;
  state.message = turn.next === 'continue' ? turn.message : { results: [] };
  if (state.chat && (turn.next === 'reply' || turn.next === 'fail')) return void (state.chat = 'answered');
  switch (turn.next) {
    case 'fail':
      return { passed: false, output: '', error: turn.error };
    case 'tools': {
      const { maxTurns, file } = persona.limits ?? {};
      if (maxTurns && (state.toolTurns = (state.toolTurns ?? 0) + 1) >= maxTurns)
        return {
          passed: false,
          output: '',
          error: `it was not done after ${maxTurns} turns, the \`maxTurns\` of ${file}`,
        };
      state.calls = turn.calls;
      return undefined;
    }
    case 'continue':
      if (state.stumbles <= MAX_STUMBLES) return undefined;
      return {
        passed: false,
        output: '',
        error: `${state.stumbles} turns in a row were cut off or could not be used${turn.fault ? `, the last because ${turn.fault}` : ''}`,
      };
    case 'reply': {
      const reply = readReply(turn.text, expectation);
      if (!('problems' in reply)) return reply;
      const problems = reply.problems.join('; ');
      if (state.repairs++ >= MAX_REPAIRS) {
        return {
          passed: false,
          output: turn.text,
          error: `the reply does not have the shape that the flow needs: ${problems}`,
        };
      }
      state.message = {
        text: `That reply cannot be used: ${problems}. Send it again, as JSON alone that fits the schema.`,
      };
      return undefined;
    }
  }
}
