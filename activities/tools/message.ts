import { existsSync } from 'node:fs';
import { z } from 'zod';
import { taskOfBranch } from '../../protocol/plans/branches';
import { collect, post, unread } from '../../protocol/plans/messages';
import type { PlanRecord } from '../../protocol/plans/record';
import type { Persona, StepContext } from '../../protocol/step';
import { PlanFolder } from '../../storage/plan-folder';
import type { ToolOutput } from '../models/conversation';
import type { Tool } from './tool';

const input = z.object({
  to: z.string().optional().describe('The id of a task. Leave it out to tell all'),
  text: z.string().trim().min(1).max(4000),
});

export const message: Tool<z.infer<typeof input>> = {
  name: 'message',
  description:
    'Tell the agents of other running tasks something that affects their work, such as a name or an interface that you chose. ' +
    'Do not wait for a reply. What they tell you arrives with the result of your next tool call.',
  input,
  readOnly: false,
  subject: ({ to = 'all', text }) => `${to}: ${text}`,
  async run({ to, text }, { place }) {
    const mailbox = mailboxOf(place.context);
    await mailbox?.folder.update((record) => post(record, mailbox.task, to, place.mask(text)));
    return { content: 'Sent.' };
  },
};

/** Present for a step in a task of a plan. */
export function mailboxOf({
  checkout,
}: StepContext): { folder: PlanFolder<PlanRecord>; task: string } | undefined {
  const names = checkout && taskOfBranch(checkout.branch);
  const folder = names && new PlanFolder<PlanRecord>(checkout.repository, names.plan);
  return folder && existsSync(folder.file('record.json')) ? { folder, task: names.task } : undefined;
}

/** An agent that only looks, such as an evaluator, hears nothing of what workers say. */
export async function withMessages(
  output: ToolOutput,
  context: StepContext,
  { readOnly }: Persona,
): Promise<ToolOutput> {
  const mailbox = readOnly ? undefined : mailboxOf(context);
  const record = mailbox?.folder.read();
  if (!mailbox || !record || typeof output.content !== 'string' || !unread(record, mailbox.task))
    return output;
  const messages = await mailbox.folder.update((latest) => collect(latest, mailbox.task));
  return { ...output, content: `${output.content}\n\n${messages}` };
}
