import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { TurnRequest } from '../../protocol/step';
import { readText } from '../../storage/files';
import type { ActivityContext } from '../context';
import { openingSkills, sharedInstructions } from '../instructions';
import { rolePrompt } from '../prompts';
import type { Program } from './program';

export const GO_ON =
  'You were interrupted. Go on with your task from where you are. A command that was running may be half done, so check before you repeat it. If you had finished, give your final reply again in full, since it did not arrive.';
const STARTING_OVER =
  'Your conversation was lost. Below is what you were told in it. Some of the work may be done already, so check first.';
const WRITES =
  'You can write only in the working folder and in $TENUTO_SCRATCH, and not in git hooks, git config, flows, or the settings of Tenuto and of agent programs.';
const ONLY_LOOKS = 'You can write only in $TENUTO_SCRATCH.';
const SANDBOX =
  'You run in a sandbox. `.env` files and credentials are hidden. The package registries are open, and any other host needs leave from a person. localhost has only the ' +
  'servers that you start. If the task needs more, do not look for a way round. Say so in your reply, with the line for .tenuto/config.yaml that would allow it, ' +
  'such as `allow: { write: [../lib], read: [~/.npmrc], ports: [5432], hosts: [example.com] }`.';

export function textOf({ message }: TurnRequest): string {
  return 'text' in message ? message.text : GO_ON;
}

/**
 * The role opens the first message, as not every program takes a system prompt, and none a long one.
 * Text that starts with `/` is thereby never taken for one of the program's commands.
 */
export async function openingFor(
  program: Program,
  activity: ActivityContext,
  request: TurnRequest,
): Promise<string> {
  const { persona: agent, context } = request;
  const works = agent.base !== 'judge';
  const ownFiles = [program.notesFile, join('.claude', program.notesFile)];
  const hasOwnFile = ownFiles.some((name) => existsSync(join(context.project, name)));
  const role = [
    rolePrompt(agent),
    ...(works && activity.settings.sandbox !== 'off' ? [SANDBOX, agent.readOnly ? ONLY_LOOKS : WRITES] : []),
    works && !hasOwnFile && (await sharedInstructions(activity, agent)),
    await openingSkills(activity, agent),
  ].filter(Boolean);
  return `<instructions>\n${role.join('\n\n')}\n</instructions>\n\n${allThatWasAsked(activity, request)}`;
}

/** What a new conversation must hear. That is more than this turn's message if the program has lost an earlier one. */
export function allThatWasAsked({ step }: ActivityContext, request: TurnRequest): string {
  if (!request.conversation) return textOf(request);
  const earlier = step
    .parts()
    .slice(0, request.context.part)
    .map((part) => readText(part.file('prompt')));
  return [...new Set([STARTING_OVER, request.task, ...earlier, textOf(request)])]
    .filter(Boolean)
    .join('\n\n');
}
