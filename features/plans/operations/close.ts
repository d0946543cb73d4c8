import { z } from 'zod';
import { push } from '../../../storage/git/push';
import { workerOperation } from '../../operation';
import { addItem, taskIn } from '../record';
import { progressReport, PULL_REQUEST, reportsOf } from '../summary';
import { PlanContext } from './context';

/** Writes the summary and the pull request draft. Fails, with the summary, unless every task is merged. */
export const closePlan = workerOperation({ plan: z.string() }, async (activity, given) => {
  const context = await PlanContext.of(activity, given.plan);
  const { plan, folder, branch } = context;
  const tip = await context.tip();
  const isWhole = plan.tasks.every(({ id }) => taskIn(context.record, id).state === 'merged');
  const published = isWhole ? await publish(context, tip) : [];

  const record = folder.read() ?? context.record;
  await folder.write(reportsOf(record, tip));
  const where = [
    `The work is on ${branch}.`,
    ...published,
    `A pull request draft is in ${folder.file(PULL_REQUEST)}`,
  ];
  const report = `${progressReport(record)}\n\n${where.join(' ')}`;
  if (!isWhole) throw new Error(report);
  return report;
});

/** Does what the plan asks for. What cannot be done becomes a review. */
async function publish(context: PlanContext, tip: string): Promise<string[]> {
  const { plan, repository, branch } = context;
  const attempt = (verb: string, work: () => Promise<string>): Promise<string[]> =>
    work().then(
      (done) => [done],
      ({ message }: Error) =>
        context.folder
          .update((record) =>
            addItem(record, { kind: 'review', text: `${branch} was not ${verb}: ${message}` }),
          )
          .then(() => []),
    );
  const pushToOrigin = async (): Promise<string> => {
    await push(repository, plan.base.commit, tip, branch);
    return 'It was pushed to origin.';
  };
  return [
    ...(plan.push ? await attempt('pushed', pushToOrigin) : []),
    ...(plan.merge ? await attempt('merged', () => mergeIntoBase(context, tip)) : []),
  ];
}

/** Only by a fast-forward, since any other merge would be a tree that nothing has verified. */
async function mergeIntoBase(context: PlanContext, tip: string): Promise<string> {
  const { repository } = context;
  const [{ base }, { review }] = [context.plan, context.record];
  const from = base.branch && (await repository.git.tipOf(base.branch));
  if (!base.branch || !from) throw new Error('there is no base branch');
  const isThere = await repository.git.contains(from, tip);
  if (await context.once('base', () => Promise.resolve(isThere))) return `It is in ${base.branch}.`;
  if (isThere) return `It was merged into ${base.branch}.`;
  if (review?.commit !== tip || review.findings.length > 0)
    throw new Error('the integration review has not passed it');
  if (!(await repository.git.contains(tip, from)))
    throw new Error(`${base.branch} has moved on since the plan began`);
  await repository.fastForward(base.branch, tip, from);
  return `It was merged into ${base.branch}.`;
}
