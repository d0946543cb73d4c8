import type Anthropic from '@anthropic-ai/sdk';
import { ApplicationFailure } from '@temporalio/activity';
import type { AgentSpec, Turn } from '../../protocol/step';
import { escapeTags } from '../../protocol/tags';
import { cut } from '../../protocol/text';
import type { ActivityContext } from '../context';
import { libraryPrompt } from '../prompts';
import { withAllThatWasSaid } from '../steering/steered-request';
import { type Allowance, Shortfall } from './allowance';
import { blocksOf, Conversation, textOf } from './conversation';
import { withFollowUp } from './follow-up';
import { describeRefusal } from './provider';
import { type Answered, requestReply } from './request';

const BLOCK_CHARS = 4000;
const SHORTEST_TRANSCRIPT_CHARS = 2000;
/** Notes that end sooner than this lacked room in the context, so shorter ones would not do. */
const LEAST_NOTES_WORDS = 400;
const CUT_OFF =
  '[These notes were cut off here. More may have been done than they say, so check before you repeat anything.]';
const NOTES_HEADING = '\n\n<notes_on_work_so_far>\n';

/**
 * Replaces a conversation that has outgrown the context by a new one: the task, and notes on the work so
 * far. Its messages cannot be trimmed in place, because the model's thinking is bound to them.
 */
export async function compact(
  activity: ActivityContext,
  agent: AgentSpec,
  conversation: Conversation,
  allowance: Allowance,
): Promise<Turn> {
  const [first, ...rest] = await conversation.messages();
  if (!first || rest.length === 0)
    throw ApplicationFailure.nonRetryable("the prompt is too long for the model's context");
  activity.step.report({ action: 'compacting the conversation' });
  const opening = textOf(blocksOf(first.content));
  const transcript = rest
    .flatMap((message) => blocksOf(message.content).map((block) => inTranscript(block, message.role)))
    .filter(Boolean)
    .join('\n\n');

  const reply = await requestNotes(activity, agent, { opening, transcript }, allowance);
  const { usage, model, need } = reply;
  const unchanged = { conversation: conversation.head, usage, model, need };
  if (reply.stopReason === 'refusal')
    return { ...unchanged, next: 'fail', error: activity.mask(describeRefusal(model, reply.refusal)) };
  // Half of the notes, or none, would lose the rest of the work for good.
  if (reply.isClipped || wordsIn(reply) === 0)
    return {
      ...unchanged,
      next: 'continue',
      message: { results: [] },
      isShort: reply.isClipped,
      fault: reply.fault,
    };
  const fresh = await Conversation.start(activity.home.blobs, conversation.setup);
  const task = withFollowUp(opening.split(NOTES_HEADING)[0] ?? '', conversation.entries);
  const written = textOf(reply.content) + (isCutOff(reply) ? `\n${CUT_OFF}` : '');
  const notes = `${withAllThatWasSaid(task, conversation.entries)}${NOTES_HEADING}${escapeTags(written, 'notes_on_work_so_far')}\n</notes_on_work_so_far>\n\nGo on from there.`;
  return {
    conversation: fresh.head,
    usage,
    model,
    next: 'continue',
    message: { text: activity.mask(notes) },
  };
}

/** Asks until the notes are whole. If the model can finish none, it gives the longest. */
async function requestNotes(
  activity: ActivityContext,
  agent: AgentSpec,
  { opening, transcript }: { opening: string; transcript: string },
  allowance: Allowance,
): Promise<Answered> {
  let length = transcript.length;
  let limit = '';
  let longest: Answered | undefined;
  for (;;) {
    const text = `<task>\n${opening}\n</task>\n\n<transcript>\n${transcript.slice(-length)}\n</transcript>${limit}`;
    const reply = await requestReply(activity, agent, {
      system: libraryPrompt('compaction'),
      tools: [],
      messages: [{ role: 'user', content: text }],
      onText: () => undefined,
      allowance,
    }).catch((error: unknown) => {
      // The next turn starts over, so it must afford the earlier tries too.
      if (error instanceof Shortfall && longest) error.need.inputUsd += allowance.spent.costUsd;
      throw error;
    });
    if (reply !== 'too-long') {
      if (reply.isClipped || !isCutOff(reply)) return reply;
      const words = wordsIn(reply);
      if (!longest || words > wordsIn(longest)) longest = reply;
      if (!limit && words >= LEAST_NOTES_WORDS) {
        limit = `\n\nWrite at most ${Math.floor(words / 2)} words.`;
        continue;
      }
    }
    if (length <= SHORTEST_TRANSCRIPT_CHARS) break;
    // The latest work matters most, so a transcript that does not fit loses its start.
    length = Math.floor(length / 2);
  }
  if (longest) return longest;
  throw ApplicationFailure.nonRetryable("the prompt leaves no room to work in the model's context");
}

function isCutOff({ stopReason }: Answered): boolean {
  return stopReason === 'max_tokens' || stopReason === 'model_context_window_exceeded';
}

function wordsIn({ content }: Answered): number {
  return textOf(content).match(/\S+/g)?.length ?? 0;
}

/** In one flat text, only what Tenuto itself wrote may keep the tags that say who is speaking. */
function inTranscript(block: Anthropic.ContentBlockParam, role: string): string {
  return role === 'user' && block.type === 'text' ? block.text : escapeTags(describe(block), 'transcript');
}

function describe(block: Anthropic.ContentBlockParam): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'tool_use')
    return cut(`Called ${block.name}: ${JSON.stringify(block.input)}`, BLOCK_CHARS);
  if (block.type !== 'tool_result') return '';
  const { content = '' } = block;
  const text =
    typeof content === 'string'
      ? content
      : content
          .map((part) => (part.type === 'text' ? part.text : `[${part.type}, not shown here]`))
          .join('\n');
  return cut(`${block.is_error ? 'Error' : 'Result'}: ${text}`, BLOCK_CHARS);
}
