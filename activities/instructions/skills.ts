import { dirname, join } from 'node:path';
import type { AgentSpec } from '../../protocol/step';
import { oneLine } from '../../protocol/text';
import { isWithin } from '../sandbox/paths';
import { disallowedNames, Grants } from '../tools/grants';
import { Markdown } from './markdown';
import type { ProjectFiles } from './project-files';
import { withArguments } from './skill-arguments';

const MAX_SKILLS = 300;
const MAX_ARGUMENT_NAMES = 50;
const DESCRIPTION_CHARS = 1536;
const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_ .:-]*$/u;
const YES = /^(true|yes|on|1)$/i;
const COMMAND = /(^|\s)!`|^[ \t]*```!/m;
const COMMANDS_NOTE =
  'The commands that it marks with `!` have not been run. It expects their output in their place, so run them first if you may.';

export interface Skill {
  /** That of its folder. */
  name: string;
  /** From its front matter. Codex knows it by this. */
  title: string;
  path: string;
  description: string;
  markdown: Markdown;
  /** Only a person may start it. */
  isManual: boolean;
}

/** Of two with one name, the user's wins, as in Claude Code, and then the nearest. */
export async function findSkills(files: ProjectFiles): Promise<Skill[]> {
  const inProject = files.folders.filter((folder) => isWithin(folder, files.root)).reverse();
  const bases = [
    files.config,
    join(files.home, '.agents'),
    ...inProject.flatMap((folder) => [join(folder, '.claude'), join(folder, '.agents')]),
  ];
  const skills = new Map<string, Skill>();
  for (const folder of bases.map((base) => join(base, 'skills'))) {
    for (const name of files.namesIn(folder).filter((one) => NAME.test(one) && !skills.has(one))) {
      const skill = await readSkill(files, name, join(folder, name));
      if (skill && skills.size === MAX_SKILLS) {
        files.leaveOut('some skills', `there are more than ${MAX_SKILLS}`);
        break;
      }
      if (skill) skills.set(name, skill);
    }
  }
  return [...skills.values()];
}

export function skillNamed(name: string, skills: Skill[]): Skill | undefined {
  return skills.find((skill) => skill.name === name) ?? skills.find(({ title }) => title === name);
}

/** Why a model may not choose it, if it may not. */
export function whyClosed(skill: Skill, agent: AgentSpec): string | undefined {
  return skill.isManual ? 'only a person may start it' : unkeptLimit(skill, agent);
}

/** An agent's tools are fixed when it starts, so a skill that counts on narrowing them is not loaded. */
export function unkeptLimit({ markdown }: Skill, agent: AgentSpec): string | undefined {
  if (/PreToolUse|PostToolUse/.test(markdown.text('hooks')))
    return "it has hooks, and Tenuto runs no skill's hooks";
  const unwanted = markdown.text('disallowed-tools').replace(/\([^()]*\)/g, '');
  const grants = new Grants(agent);
  const held = unwanted
    .split(/[\s,]+/)
    .filter((tool) => tool && disallowedNames([tool]).some((name) => grants.has(name)));
  return held.length > 0 ? `it disallows ${held.join(', ')}, which this agent has` : undefined;
}

/** What the model reads. Nothing in it is run, and its `allowed-tools` grants nothing. */
export function skillText({ name, path, markdown }: Skill, args: string, project: string): string {
  const folder = dirname(path);
  const variables = { CLAUDE_SKILL_DIR: folder, CLAUDE_PROJECT_DIR: project };
  const names = markdown.text('arguments').split(/[\s,]+/, MAX_ARGUMENT_NAMES);
  return [
    `This is the skill ${name}. The files that it names are in ${folder}`,
    COMMAND.test(markdown.body) && COMMANDS_NOTE,
    withArguments(markdown.body, { args, names, variables }),
  ]
    .filter(Boolean)
    .join('\n\n');
}

async function readSkill(files: ProjectFiles, name: string, folder: string): Promise<Skill | undefined> {
  const file = await files.read(join(folder, 'SKILL.md'));
  if (!file) return undefined;
  if (!/\.md$/i.test(file.path)) return files.leaveOut(`the skill ${name}`, 'it is not Markdown');
  const markdown = new Markdown(file.text);
  // Its front matter may be there, and say that only a person may start it.
  if (/^\s*---/.test(markdown.body))
    return files.leaveOut(`the skill ${name}`, 'its front matter has no end');
  const [firstLine = ''] = markdown.body.split('\n', 1);
  const about = [markdown.text('description') || firstLine.replace(/^#+/, ''), markdown.text('when_to_use')];
  const description = oneLine(about.join(' '), DESCRIPTION_CHARS);
  if (!description) return files.leaveOut(`the skill ${name}`, 'it is empty');
  const forCodex = await files.read(join(folder, 'agents', 'openai.yaml'));
  const isManual =
    YES.test(markdown.text('disable-model-invocation')) ||
    /^[^#\n]*allow_implicit_invocation: *false/im.test(forCodex?.text ?? '');
  return { name, title: markdown.text('name'), path: file.path, description, markdown, isManual };
}
