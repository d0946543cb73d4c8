import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { TurnRequest } from '../../protocol/step';
import { projectNotes, rolePrompt } from '../prompts';
import type { Program } from './program';

export const GO_ON =
  'You were interrupted. Go on with your task from where you are. A command that was running may be half done, so check before you repeat it.';

/**
 * The role opens the first message, as not every program takes a system prompt, and none a long one.
 * Text that starts with `/` is thereby never taken for one of the program's commands.
 */
export function promptFor(
  program: Program,
  { persona: agent, context, conversation, message }: TurnRequest,
): string {
  const task = 'text' in message ? message.text : GO_ON;
  if (conversation) return task;
  const needsNotes = agent.base !== 'judge' && !existsSync(join(context.project, program.notesFile));
  const role = [rolePrompt(agent), ...(needsNotes ? projectNotes(context) : [])].join('\n\n');
  return `<instructions>\n${role}\n</instructions>\n\n${task}`;
}
