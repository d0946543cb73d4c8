import { z } from 'zod';
import { escapeTags } from '../../protocol/tags';
import { whyDenied } from '../limits/skills';
import type { Tool } from '../tools/tool';
import { ProjectFiles } from './project-files';
import { findSkills, type Skill, skillText, whyClosed } from './skills';

/** Past this, skills are listed by their names alone. */
const LISTING_CHARS = 30_000;

const input = z.object({
  skill: z.string().min(1).describe('Its name'),
  args: z.string().max(10_000).optional().describe('Its arguments, if it takes any'),
});

export const skill: Tool<z.infer<typeof input>> = {
  name: 'skill',
  description:
    'Load a skill: instructions for one kind of work. If a skill fits your task, load it before you start, and follow it. There are these:',
  input,
  readOnly: true,
  subject: ({ skill }) => skill,
  async choices(activity, agent) {
    const files = new ProjectFiles(activity, agent);
    const open = (await findSkills(files)).filter((one) => {
      const reason = whyClosed(one, agent) ?? whyDenied(activity, agent, one.name);
      if (reason && !one.isManual) files.leaveOut(`the skill ${one.name}`, reason);
      return !reason;
    });
    return listing(open);
  },
  async run({ skill: name, args = '' }, { activity, agent }) {
    const files = new ProjectFiles(activity, agent);
    // By no other name, since a permission rule knows only this one.
    const found = (await findSkills(files)).find((one) => one.name === name);
    if (!found) throw new Error(`There is no skill named ${name}.`);
    const reason = whyClosed(found, agent);
    if (reason)
      throw new Error(`You may not use the skill ${name}: ${reason}. Do not follow it in another way.`);
    return { content: escapeTags(skillText(found, args, files.root)) };
  },
};

function listing(skills: Skill[]): string[] {
  let room = LISTING_CHARS;
  return skills.map(({ name, description, markdown }) => {
    const paths = markdown.values('paths').join(', ');
    const about = escapeTags(`${description}${paths && ` (Only for work on ${paths})`}`);
    room -= about.length;
    return room < 0 ? `- ${name}` : `- ${name}: ${about}`;
  });
}
