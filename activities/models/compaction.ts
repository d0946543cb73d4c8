import type Anthropic from '@anthropic-ai/sdk';
import { ApplicationFailure } from '@temporalio/activity';
import type { AgentSpec, Turn } from '../../protocol/step';
import { escapeTags } from '../../protocol/tags';
import { cut } from '../../protocol/text';
import type { ActivityContext } from '../context';
import { libraryPrompt } from '../prompts';
import { withAllThatWasSaid } from '../steering/steered-request';
import type { Allowance } from './allowance';
import { Conversation, textOf } from './conversation';
import { withFollowUp } from './follow-up';
import { describeRefusal } from './provider';
import { requestReply } from './request';

const BLOCK_CHARS = 4000;
const SHORTEST_TRANSCRIPT_CHARS = 2000;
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
  const opening = textOf(blocksOf(first));
  const transcript = rest
    .flatMap((message) => blocksOf(message).map((block) => inTranscript(block, message.role)))
    .filter(Boolean)
    .join('\n\n');

  // The latest work matters most, so a transcript that does not fit loses its start.
  for (let length = transcript.length; ; length = Math.floor(length / 2)) {
    const text = `<task>\n${opening}\n</task>\n\n<transcript>\n${transcript.slice(-length)}\n</transcript>`;
    const reply = await requestReply(activity, agent, {
      system: libraryPrompt('compaction'),
      tools: [],
      messages: [{ role: 'user', content: text }],
      onText: () => undefined,
      allowance,
    });
    if (reply === 'too-long') {
      if (length > SHORTEST_TRANSCRIPT_CHARS) continue;
      throw ApplicationFailure.nonRetryable("the prompt leaves no room to work in the model's context");
    }
    const { usage, model, need } = reply;
    const unchanged = { conversation: conversation.head, usage, model, need };
    if (reply.stopReason === 'refusal')
      return { ...unchanged, next: 'fail', error: activity.mask(describeRefusal(model, reply.refusal)) };
    // Half of the notes, or none, would lose the rest of the work for good.
    if (reply.isClipped || textOf(reply.content).trim() === '')
      return {
        ...unchanged,
        next: 'continue',
        message: { results: [] },
        isShort: reply.isClipped,
        fault: reply.fault,
      };
    const fresh = await Conversation.start(activity.home.blobs, conversation.setup);
    const task = withFollowUp(opening.split(NOTES_HEADING)[0] ?? '', conversation.entries);
    const notes = `${withAllThatWasSaid(task, conversation.entries)}${NOTES_HEADING}${escapeTags(textOf(reply.content), 'notes_on_work_so_far')}\n</notes_on_work_so_far>\n\nGo on from there.`;
    return {
      conversation: fresh.head,
      usage,
      model,
      next: 'continue',
      message: { text: activity.mask(notes) },
    };
  }
}

function blocksOf({ content }: Anthropic.MessageParam): Anthropic.ContentBlockParam[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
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
