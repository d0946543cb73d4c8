import { resolve } from 'node:path';
import { ApplicationFailure } from '@temporalio/activity';
import { z } from 'zod';
import type { AgentSpec } from '../../protocol/step';
import { instructionsFrom } from '../../protocol/tags';
import type { ActivityContext } from '../context';
import { callsIn, type Conversation } from '../models/conversation';
import { realPath } from '../sandbox/paths';
import { Instructions } from './instructions';
import { ProjectFiles } from './project-files';
import { findSkills, skillNamed, skillText, unkeptLimit, whyClosed } from './skills';

const FILE_TOOLS = ['read', 'edit', 'write'];
const fileCall = z.object({ file_path: z.string() });

/** For the system prompt of Tenuto's own agent. */
export async function standingInstructions(activity: ActivityContext, agent: AgentSpec): Promise<string> {
  return (await new Instructions(new ProjectFiles(activity, agent)).addStanding()).text;
}

/** For an agent program that has no file of its own in the project. */
export async function sharedInstructions(activity: ActivityContext, agent: AgentSpec): Promise<string> {
  return (await new Instructions(new ProjectFiles(activity, agent)).addShared()).text;
}

/**
 * Adds the instructions for the files that the last turn worked on. They follow the tools' results, where no file can
 * forge them. The conversation itself says what has been given, so a crash or a compaction needs no other record.
 */
export async function withReachedInstructions(
  activity: ActivityContext,
  agent: AgentSpec,
  conversation: Conversation,
): Promise<Conversation> {
  const { setup, entries } = conversation;
  const named = callsIn(entries.findLast(({ role }) => role === 'assistant'))
    .filter(({ name }) => FILE_TOOLS.includes(name))
    .flatMap(({ input }) => fileCall.safeParse(input).data?.file_path ?? []);
  if (named.length === 0) return conversation;
  const paths = named.map((path) => realPath(resolve(activity.context.cwd, path)));
  const given = [setup.system, ...entries.flatMap((entry) => ('text' in entry ? entry.text : []))];
  const { text } = await new Instructions(new ProjectFiles(activity, agent), given).addReached(paths);
  return text ? conversation.with({ role: 'user', text }) : conversation;
}

/** The skills that the agent's file lists, and the one that its prompt starts with. */
export async function openingSkills(activity: ActivityContext, agent: AgentSpec): Promise<string> {
  const { skills: listed = [], slashCommand = '' } = agent;
  if (listed.length === 0 && !slashCommand) return '';
  const files = new ProjectFiles(activity, agent);
  const skills = await findSkills(files);
  const [, command = '', args = ''] = /^\/(\S+)\s*(.*)/.exec(slashCommand) ?? [];
  const started = command ? skillNamed(command, skills) : undefined;
  const obstacle = started && unkeptLimit(started, agent);
  if (obstacle) throw ApplicationFailure.nonRetryable(`the skill ${command} cannot be used: ${obstacle}`);

  const wanted = new Set(started && [started]);
  for (const name of listed) {
    const skill = skillNamed(name, skills);
    const reason = skill ? whyClosed(skill, agent) : 'there is none of that name';
    if (reason) files.leaveOut(`the skill ${name}`, reason);
    else if (skill) wanted.add(skill);
  }
  return [...wanted]
    .map((skill) => instructionsFrom(skill.path, skillText(skill, skill === started ? args : '', files.root)))
    .join('\n\n');
}
