import { ApplicationFailure } from '@temporalio/activity';
import { modelsFor } from '../../project/model-choice';
import type { AgentSpec, Message, Turn, TurnRequest } from '../../protocol/step';
import { NO_USAGE } from '../../protocol/usage';
import { type ActivityContext, cancelSignal } from '../context';
import type { TurnTab } from '../daily-budget/tab';
import { withReachedInstructions } from '../instructions';
import { systemPrompt } from '../prompts';
import type { Toolbox, ToolHook } from '../tools/tool';
import { openToolbox } from '../tools/toolbox';
import { Allowance, Shortfall } from './allowance';
import { AttachmentTrouble, withNotes } from './attachments';
import { compact } from './compaction';
import { conclude, NOTHING_NEW } from './conclusion';
import { callsIn, Conversation, type Entry } from './conversation';
import { waitedOut } from './rate-limits';
import { type Answered, requestReply } from './request';
import { awaitedResults, hasAbandonedCall, heldTexts, waitingCalls } from './waiting-calls';

/** For a reply that is wanted only for the results at its start. */
const SHORT_REPLY_TOKENS = 1024;

/** One request of Tenuto's own agent. */
export async function modelTurn(
  activity: ActivityContext,
  request: TurnRequest,
  hooks: ToolHook[],
  tab: TurnTab,
): Promise<Turn> {
  const { persona: agent, context } = request;
  const toolbox = (): Toolbox => openToolbox(activity, agent, hooks);
  const extended = await extend(
    activity,
    await open(activity, request, toolbox),
    activity.unseal(request.message),
  );
  const conversation = await withReachedInstructions(activity, agent, extended);
  const allowance = new Allowance(activity.partOf(context), request.remainingUsd, tab);
  const cancelled = cancelSignal();
  try {
    return {
      ...(await respond(activity, request, conversation, allowance, toolbox)),
      usage: allowance.spent,
    };
  } catch (error) {
    // Temporal cancels a turn that is between attempts with no word from it, and its cost would be lost.
    const failure = allowance.spent.costUsd > 0 ? await waitedOut(error) : error;
    // However the turn ends, it owns up to what its attempts have spent.
    const unfinished = { next: 'continue', isShort: true, usage: allowance.spent } as const;
    if (error instanceof Shortfall) {
      const { model, need } = error;
      return { ...unfinished, conversation: conversation.head, message: NOTHING_NEW, model, need };
    }
    if (cancelled.aborted) {
      const model = usualModel(activity, agent);
      return { ...unfinished, conversation: request.conversation ?? '', message: request.message, model };
    }
    if (!(error instanceof ApplicationFailure && error.nonRetryable)) throw failure;
    throw ApplicationFailure.nonRetryable(error.message, error.type, allowance.spent);
  }
}

async function respond(
  activity: ActivityContext,
  { persona: agent, context }: TurnRequest,
  conversation: Conversation,
  allowance: Allowance,
  getToolbox: () => Toolbox,
): Promise<Turn> {
  const last = conversation.entries.findLast((entry) => entry.role === 'assistant');
  const isMessagesApi = !activity.settings.endpoints[agent.runner];
  const isTooLong = last && last.tokens > activity.settings.compactAtTokens;
  if (isTooLong || (isMessagesApi && hasAbandonedCall(conversation.entries)))
    return compact(activity, agent, conversation, allowance);

  const log = activity.partOf(context);
  activity.step.report({ action: 'thinking' });
  const messages = await conversation.messages();
  const held = isMessagesApi ? heldTexts(conversation.entries).length : 0;
  const reply = await requestReply(activity, agent, {
    ...conversation.setup,
    messages: messages.slice(0, messages.length - held),
    effort: agent.effort,
    schema: agent.schema,
    onText: (text) => log.append('stdout', text),
    allowance,
    countedTokens: last?.tokens,
    ...(held > 0 && { maxTokens: SHORT_REPLY_TOKENS, onText: () => undefined }),
  }).catch((error: unknown) => {
    if (error instanceof AttachmentTrouble) return error.remedy;
    throw error;
  });
  if (reply === 'too-long' || reply === 'compact') return compact(activity, agent, conversation, allowance);
  if (!('leaveOut' in reply)) {
    if (held === 0 || reply.stopReason === 'refusal')
      return conclude(activity, agent, getToolbox, conversation, reply);
    return (await releaseHeldTexts(conversation, reply)) ?? compact(activity, agent, conversation, allowance);
  }

  log.append('stderr', `Going on without ${reply.leaveOut.length} of the images and PDFs: ${reply.reason}\n`);
  const { head } = await conversation.withNewResultsOf(withNotes(messages, reply));
  const model = usualModel(activity, agent);
  return { conversation: head, usage: NO_USAGE, model, next: 'continue', message: NOTHING_NEW };
}

/**
 * Keeps only the results that the texts waited for, so that the model does nothing before it has read those texts.
 * Absent if a result did not come.
 */
async function releaseHeldTexts(before: Conversation, reply: Answered): Promise<Turn | undefined> {
  const { tokens, usage, model, need } = reply;
  const entry: Entry = { role: 'assistant', content: awaitedResults(before.entries, reply.content), tokens };
  if (waitingCalls([...before.entries, entry]).length > 0) return undefined;
  const { head } = await before.withBeforeLast(heldTexts(before.entries).length, entry);
  return { conversation: head, usage, model, need, next: 'continue', message: NOTHING_NEW };
}

function usualModel({ settings }: ActivityContext, agent: AgentSpec): string {
  return modelsFor(agent, settings)[0] ?? agent.runner;
}

async function open(
  activity: ActivityContext,
  { conversation, persona: agent }: TurnRequest,
  getToolbox: () => Toolbox,
): Promise<Conversation> {
  if (conversation) return Conversation.load(activity.home.blobs, conversation);
  const toolbox = getToolbox();
  const system = await systemPrompt(activity, agent, toolbox.briefing());
  return Conversation.start(activity.home.blobs, { system, tools: await toolbox.definitions() });
}

async function extend(
  { home }: ActivityContext,
  conversation: Conversation,
  message: Message,
): Promise<Conversation> {
  const calls = callsIn(conversation.entries.at(-1));
  const given = 'results' in message ? message.results : [];
  // A step that is retried may have stopped between a turn and its tool calls.
  const results = await Promise.all(
    calls.map(async ({ id }, index) => {
      const result = given[index] ?? { text: 'The step was interrupted. This call may or may not have run.' };
      return {
        id,
        blob: 'blob' in result ? result.blob : await home.blobs.putJson({ content: result.text }),
      };
    }),
  );
  const answered = results.length > 0 ? await conversation.with({ role: 'user', results }) : conversation;
  return 'text' in message
    ? answered.with({ role: 'user', text: message.text, isFollowUp: message.isFollowUp })
    : answered;
}
