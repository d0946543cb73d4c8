import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { z } from 'zod';
import type { RunHandle } from '../../../client/run-handle';
import { isError } from '../../../dsl';
import type { Value } from '../../../dsl/compiled-flow';
import { isObject } from '../../../interpreter/values';
import { UsageError } from '../../../project/errors';
import { displayPath } from '../../../project/folders';
import { defaultRunner, whyUnavailable } from '../../../project/runners';
import { saveFile } from '../../../project/save-file';
import { readTextFile } from '../../../project/text-files';
import { readText } from '../../../storage/files';
import { clientOperation, workerOperation } from '../../operation';
import { asName, isFile } from '../client/files';
import { resolvePlan } from '../client/load';
import { parsePlan } from '../client/parse';
import { Plans } from '../client/plans';
import { PlanRepository } from '../client/repository';
import { rolesFrom } from '../client/roles';
import { PLAN_VERSION } from '../client/schema';
import { structuralProblems } from '../client/structure';
import { decisionSchema, type Mode } from '../definition';

// The steps of the flows `plan-prepare` and `feature`.

const DEFERRED = 'Decide later';

/** What saving needs of a draft. `check-plan` has checked the rest. */
const draftSchema = z.custom<Record<string, Value>>(isObject as (value: unknown) => boolean).and(
  z.object({
    name: z.string(),
    phases: z.array(z.object({ tasks: z.array(z.object({ id: z.string() })) })),
  }),
);

/** Refuses what would waste the architect's work. */
export const beginPlan = clientOperation(
  { goal: z.string(), name: z.string() },
  async ({ workspace }, { goal, name }) => {
    const repo = await PlanRepository.of(workspace);
    if (name && repo.names().includes(asName(name)))
      throw new UsageError(`there is a plan called ${asName(name)} already`);
    if (!(await repo.repository.git.resolve('HEAD')))
      throw new UsageError('the repository has no commit yet');
    const { architect, evaluator, fixer, ...others } = rolesFrom(workspace.settings.roles);
    const obstacle = whyUnavailable(architect.agent ?? defaultRunner(workspace), workspace);
    if (obstacle) throw new UsageError(`the architect cannot run: ${obstacle}`);
    const document = resolve(workspace.cwd, goal);
    if (!isFile(document) && /^\S+\.(md|txt)$/i.test(goal)) throw new UsageError(`${goal} does not exist`);
    return {
      architect,
      goal: isFile(document) ? readTextFile(document, goal) : goal,
      roles: ['architect', ...Object.keys(others)].join(', '),
    };
  },
);

/** The errors in a draft, for the architect to mend. */
export const checkPlan = clientOperation({ plan: z.json() }, async ({ workspace }, { plan }) => {
  const file = { name: 'draft', path: join(workspace.project, 'plan.yaml') };
  try {
    const draft = await resolvePlan(
      parsePlan(yamlOf(plan), 'draft'),
      file,
      await PlanRepository.of(workspace),
    );
    return structuralProblems(draft)
      .filter(isError)
      .map(({ message }) => message)
      .join('\n');
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
});

/** The draft was made for the recommended options, so any other answer needs a new one. */
export const readAnswers = workerOperation(
  { decisions: z.array(decisionSchema), answers: z.array(z.string()) },
  (_, { answers, ...given }) => {
    const decisions = given.decisions.map((decision, index) => ({
      ...decision,
      answer: answers[index] === DEFERRED ? undefined : answers[index],
    }));
    return { decisions, replan: decisions.some(({ answer, options }) => answer && answer !== options[0]) };
  },
);

export const savePlan = clientOperation(
  { plan: draftSchema, name: z.string(), decisions: z.array(decisionSchema) },
  async (client, given) => {
    const { workspace } = client;
    const draft = given.plan;
    const ids = draft.phases.flatMap(({ tasks }) => tasks.map(({ id }) => id));
    // A second draft may have other tasks than the decisions were asked about.
    const decisions = given.decisions.map((one) => ({
      ...one,
      affects: one.affects.filter((id) => ids.includes(id)),
    }));
    const repo = await PlanRepository.of(workspace);
    const wanted = asName(given.name || draft.name);
    const pathOf = (one: string): string => join(workspace.project, 'plans', one, 'plan.yaml');
    const text = yamlOf({ ...draft, decisions });
    const freeName = (): string => {
      const taken = repo.names();
      let name = wanted;
      for (let copy = 2; taken.includes(name) || existsSync(pathOf(name)); copy++)
        name = `${wanted.slice(0, 55)}-${copy}`;
      return name;
    };
    return repo.repository.withLock('save-plan', [], async () => {
      for (let choice = 1; ; choice++) {
        const name = await client.once(`name-${choice}`, freeName);
        if (!existsSync(pathOf(name))) saveFile(pathOf(name), text);
        // Since an earlier attempt chose it, another plan may have taken the name.
        if (readText(pathOf(name)) === text)
          return { name, file: displayPath(pathOf(name), workspace.cwd), tasks: ids.length };
      }
    });
  },
);

export const startPlan = clientOperation(
  { plan: z.string(), mode: z.string() },
  async (client, { plan, mode }) => {
    const repo = await PlanRepository.of(client.workspace);
    const run = async (): Promise<RunHandle> =>
      (await new Plans(client).run(plan, { mode: mode as Mode })).handle;
    return (await client.beginOnce(repo.runId(repo.nameOf(plan)), run)).id;
  },
);

/** A model fills in every field, and a reader wants only those that say something. */
function yamlOf(draft: Value): string {
  const { name, ...plan } = isObject(draft) ? draft : {};
  const ifSaid = (_: unknown, value: unknown): unknown =>
    value === '' || (Array.isArray(value) && value.length === 0) ? undefined : value;
  return stringify({ version: PLAN_VERSION, ...plan }, ifSaid, { lineWidth: 110 });
}
