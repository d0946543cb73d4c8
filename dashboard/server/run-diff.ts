import { existsSync } from 'node:fs';
import type { Tenuto } from '../../index';
import { Git } from '../../storage/git/git';

const MOST_NEW_FILES = 100;

/** The changes that a question is likely to be about. Empty outside a repository, and on another machine. */
export async function diffFor(tenuto: Tenuto, id: string, question: string): Promise<string> {
  const run = await (await tenuto.find(id)).status();
  if (!existsSync(run.project)) return '';
  const git = new Git(run.project, tenuto.workspace.variables);
  if (!(await git.resolve('HEAD'))) return '';

  const asked = run.questions.find((one) => one.id === question);
  const distance = ({ startedAt }: { startedAt: string }): number =>
    Math.abs(Date.parse(startedAt) - Date.parse(asked?.askedAt ?? ''));
  const [step] = run.steps
    .filter(({ status, name }) => status === 'waiting' && name === `@${asked?.name}`)
    .sort((left, right) => distance(left) - distance(right));
  const plan = await tenuto.plans.statusIn(run);
  if (plan)
    return git.diff(
      step?.branch ? `${plan.branch}...${step.branch}` : `${plan.base.commit}...${plan.branch}`,
    );

  const here = git.at((step?.branch && (await git.checkoutOf(step.branch))) || run.project);
  const added = (await here.changes()).filter(({ isUntracked }) => isUntracked).slice(0, MOST_NEW_FILES);
  return [...added.map(({ path }) => `+ new: ${path}`), await here.diff('HEAD')].join('\n').trim();
}
