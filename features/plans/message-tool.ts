import { existsSync } from 'node:fs';
import { z } from 'zod';
import type { ToolOutput } from '../../activities/models/conversation';
import type { Tool, ToolHook } from '../../activities/tools/tool';
import type { AgentSpec, StepContext } from '../../protocol/step';
import { taskOfBranch } from './branches';
import { PlanFolder } from './folder';
import { collect, post, unread } from './messages';

const input = z.object({
  to: z.string().optional().describe('The id of a task. Leave it out to tell all'),
  text: z.string().trim().min(1).max(4000),
});

const message: Tool<z.infer<typeof input>> = {
  name: 'message',
  description:
    'Tell the agents of other running tasks something that affects their work, such as a name or an interface that you chose. ' +
    'Do not wait for a reply. What they tell you arrives with the result of your next tool call.',
  input,
  readOnly: false,
  subject: ({ to = 'all', text }) => `${to}: ${text}`,
  async run({ to, text }, { activity }) {
    const mailbox = mailboxOf(activity.context);
    await mailbox?.folder.update((record) => post(record, mailbox.task, to, activity.mask(text)));
    return { content: 'Sent.' };
  },
};

/** A plan's mode says when a person is asked, so its agents talk to each other instead. */
export const messageHook: ToolHook = {
  tools(usual, context, { readOnly }) {
    if (!mailboxOf(context)) return usual;
    return [...usual.filter(({ name }) => name !== 'ask_human'), ...(readOnly ? [] : [message])];
  },
  afterCall: withMessages,
  async answer(request, activity, { readOnly }) {
    const mailbox = mailboxOf(activity.context);
    if (!mailbox || readOnly) throw new Error("this works only for the agent that carries out a plan's task");
    const { data, error } = input.partial().safeParse(request);
    if (error) throw new Error(z.prettifyError(error));
    return mailbox.folder.update((record) => {
      if (data.text) post(record, mailbox.task, data.to, activity.mask(data.text));
      return collect(record, mailbox.task);
    });
  },
};

/** Present for a step in a task of a plan. */
function mailboxOf({ checkout }: StepContext): { folder: PlanFolder; task: string } | undefined {
  const names = checkout && taskOfBranch(checkout.branch);
  const folder = names && new PlanFolder(checkout.repository, names.plan);
  return folder && existsSync(folder.file('record.json')) ? { folder, task: names.task } : undefined;
}

/** An agent that only looks, such as an evaluator, hears nothing of what workers say. */
async function withMessages(
  output: ToolOutput,
  context: StepContext,
  { readOnly }: AgentSpec,
): Promise<ToolOutput> {
  const mailbox = readOnly ? undefined : mailboxOf(context);
  const record = mailbox?.folder.read();
  if (!mailbox || !record || typeof output.content !== 'string' || !unread(record, mailbox.task))
    return output;
  const messages = await mailbox.folder.update((latest) => collect(latest, mailbox.task));
  return { ...output, content: `${output.content}\n\n${messages}` };
}
