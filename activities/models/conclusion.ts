import type { AgentSpec, Message, Turn } from '../../protocol/step';
import type { ActivityContext } from '../context';
import type { Toolbox } from '../tools/tool';
import { stretchesOf, withoutBlankBlocks } from './answer';
import { callsIn, type Conversation, type Entry } from './conversation';
import { FAULTS } from './faults';
import { describeRefusal } from './provider';
import type { Answered } from './request';
import { waitingCalls } from './waiting-calls';

const GO_ON =
  'Your reply was cut off at the length limit. Go on exactly where it stopped, without repeating anything.';
const SMALLER_CALLS =
  'Your last reply was cut off inside a tool call, and nothing was run. Do the work in smaller calls.';
const THINK_LESS =
  'Your last reply reached the length limit before it said anything. Think less, and take one step at a time.';
const TRY_AGAIN = 'Your last reply did not fit the required JSON schema, and was discarded. Try again.';
/** A flow may want empty text, as to filter a list. Services also send it by mistake, so the model has to confirm it. */
const MEANT_EMPTY = '(empty)';
const SAY_SOMETHING = `Your last reply was empty. Go on with your task if it is not done, and end with your final reply. If your task asks for an empty one, reply with ${MEANT_EMPTY} alone.`;

export const NOTHING_NEW: Message = { results: [] };

/** Decides what a reply leads to, and whether the conversation keeps it. */
export async function conclude(
  activity: ActivityContext,
  agent: AgentSpec,
  getToolbox: () => Toolbox,
  before: Conversation,
  reply: Answered,
): Promise<Turn> {
  const { usage, model, need, stopReason, isClipped } = reply;
  const content = withoutBlankBlocks(reply.content);
  const stretches = stretchesOf(content);
  const isFull = stopReason === 'model_context_window_exceeded';
  const tokens = isFull ? Number.MAX_SAFE_INTEGER : reply.tokens;
  const entry: Entry = { role: 'assistant', content, tokens };
  const calls = callsIn(entry);
  const discarded = { conversation: before.head, usage, model, need };
  const kept = async (): Promise<typeof discarded> =>
    content.length > 0 ? { ...discarded, conversation: (await before.with(entry)).head } : discarded;

  const isEmpty =
    ['end_turn', 'stop_sequence', 'tool_use'].includes(stopReason) &&
    calls.length === 0 &&
    !stretches.some(Boolean);
  const { fault = isEmpty ? FAULTS.empty : undefined } = reply;
  const goesOn = cutOffText(before.entries) !== '';
  // A reply that was cut off may have nothing to add, and a new prompt would part it from its earlier pieces.
  if (fault && !(goesOn && fault === FAULTS.empty)) {
    const text =
      fault === FAULTS.empty
        ? SAY_SOMETHING
        : `Your last reply was discarded, because ${fault}. Nothing was run. Try again.`;
    return { ...discarded, next: 'continue', message: goesOn ? NOTHING_NEW : { text }, fault };
  }

  switch (stopReason) {
    case 'refusal':
      return { ...discarded, next: 'fail', error: activity.mask(describeRefusal(model, reply.refusal)) };
    case 'schema_enforcement_failed':
      return { ...discarded, next: 'continue', message: { text: TRY_AGAIN } };
    case 'model_context_window_exceeded': {
      // Its size has the next turn compact the conversation.
      const full = await before.with({
        ...entry,
        content: [{ type: 'text', text: stretches.filter(Boolean).join('\n\n') || '…' }],
      });
      return { ...discarded, conversation: full.head, next: 'continue', message: NOTHING_NEW };
    }
    case 'max_tokens': {
      const isInCall = calls.length + waitingCalls([entry]).length > 0;
      const isText = !isInCall && stretches.at(-1) !== '';
      // It is asked for again, with more room. A reply that is held to a schema cannot start in its middle.
      if (isClipped && (!isText || agent.schema))
        return { ...discarded, next: 'continue', message: NOTHING_NEW, isShort: true };
      if (!isText)
        return { ...discarded, next: 'continue', message: { text: isInCall ? SMALLER_CALLS : THINK_LESS } };
      return { ...(await kept()), next: 'continue', message: { text: GO_ON }, isShort: isClipped };
    }
    case 'pause_turn':
      return { ...(await kept()), next: 'continue', message: NOTHING_NEW };
    default: {
      if (calls.length === 0) {
        const text = outputOf(before.entries, stretches.findLast(Boolean) ?? '');
        return { ...(await kept()), next: 'reply', text: activity.mask(text) };
      }
      const toolbox = getToolbox();
      const described = calls.map((call) => toolbox.describe(activity.mask(call)));
      return { ...(await kept()), next: 'tools', calls: described };
    }
  }
}

function outputOf(entries: Entry[], lastWords: string): string {
  const text = (cutOffText(entries) + lastWords).trim();
  const wasAsked = entries.some((entry) => 'text' in entry && entry.text.includes(SAY_SOMETHING));
  return wasAsked && text === MEANT_EMPTY ? '' : text;
}

/** The earlier pieces of a reply that took several turns. */
function cutOffText(entries: Entry[]): string {
  // The service may have paused since.
  const end = entries.findLastIndex(({ role }) => role === 'user') + 1;
  const [piece, prompt] = entries.slice(0, end).slice(-2);
  const wasCutOff =
    piece && 'content' in piece && prompt && 'text' in prompt && prompt.text.startsWith(GO_ON);
  return wasCutOff ? cutOffText(entries.slice(0, end - 2)) + stretchesOf(piece.content).at(-1) : '';
}
