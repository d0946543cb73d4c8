import { ApplicationFailure } from '@temporalio/activity';
import { type AgentSpec, FATAL_FAILURE, type PartContext } from '../../protocol/step';
import { isDiskFull } from '../../storage/disk-space';
import { ActivityContext, detachSignal } from '../context';
import type { WorkerWithFeatures } from '../features';
import { toolWork } from '../file-work';
import { Conversation, type ToolOutput } from '../models/conversation';
import { withForgeryWarning } from './forged-tags';
import { openToolbox } from './toolbox';

export interface ToolRequest {
  context: PartContext;
  persona: AgentSpec;
  conversation: string;
  /** Which call of the conversation's last turn. */
  index: number;
  summary: string;
}

/** Runs one tool call, and returns the hash of its output. */
export function callTool(
  worker: WorkerWithFeatures,
  { context, persona: agent, conversation, index, summary }: ToolRequest,
): Promise<string> {
  const activity = new ActivityContext(worker, context);
  const spool = activity.partOf(context);
  const signal = detachSignal();
  return spool.once(async () => {
    const call = (await Conversation.lastCalls(worker.home.blobs, conversation))[index];
    if (!call) throw new Error(`the last turn has no tool call ${index}`);
    activity.step.report({ action: summary });
    spool.title(summary);
    const { toolHooks, files } = worker.features;
    const toolbox = openToolbox(activity, agent, toolHooks);
    const run = (): Promise<ToolOutput> => toolbox.run(call, spool);
    const isLook = agent.readOnly || toolbox.describe(call).readOnly;
    const watch = async (): Promise<ToolOutput> =>
      files.during(activity, toolWork(activity, agent, call), run);
    let output = await (isLook ? run() : watch()).catch((error: unknown): ToolOutput => {
      signal.throwIfAborted();
      // The call waits for room and is made again. The model could do nothing about it.
      if (isDiskFull(error)) throw error;
      if (error instanceof ApplicationFailure && error.type === FATAL_FAILURE) throw error;
      const content = error instanceof Error ? error.message : String(error);
      spool.append('stderr', `${content}\n`);
      return { content, is_error: true };
    });
    for (const hook of toolHooks) output = (await hook.afterCall?.(output, context, agent)) ?? output;
    return worker.home.blobs.putJson(withForgeryWarning(output));
  }, signal);
}
