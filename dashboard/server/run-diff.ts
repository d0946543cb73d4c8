import { existsSync } from 'node:fs';
import { createColors } from 'picocolors';
import { revealed } from '../../display/changes';
import { statLines } from '../../display/diff-stat';
import { checkpointOf } from '../../features/snapshots/checkpoint';
import { type Tenuto, TenutoError } from '../../index';
import { Git } from '../../storage/git/git';

const MOST_FILES = 200;
const MOST_BYTES = 200_000;

/** What the run has changed so far. For a plan, the changes on the branch that the question is about. */
export async function diffFor(tenuto: Tenuto, id: string, question: string): Promise<string> {
  const run = await (await tenuto.find(id)).status();
  const plan = existsSync(run.project) && (await tenuto.plans.statusIn(run));
  if (plan) {
    const asked = run.questions.find((one) => one.id === question);
    const branch = asked && checkpointOf(run, asked)?.branch;
    return new Git(run.project, tenuto.workspace.variables).diff(
      branch ? `${plan.branch}...${branch}` : `${plan.base.commit}...${plan.branch}`,
    );
  }
  try {
    const { files, patch, notes } = await tenuto.diff(id, {
      question,
      patch: 'readable',
      maxBytes: MOST_BYTES,
    });
    const stat = files.length > 0 ? statLines(files, createColors(false), MOST_FILES) : [];
    return [...notes, ...stat, '', ...revealed(patch.toString())].join('\n').trim();
  } catch (error) {
    if (!(error instanceof TenutoError)) throw error;
    return `There is no diff to show, because ${error.message}`;
  }
}
