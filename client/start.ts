import { randomUUID } from 'node:crypto';
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import type { Fallback, Plan } from '../dsl/plan';
import type { JournalState } from '../interpreter/journal/entry';
import { UsageError } from '../project/errors';
import { defaultRunner } from '../project/runners';
import { type Memo, MEMO_KEY, WORKFLOW_TASK_TIMEOUT_MS } from '../protocol/names';
import type { Ledger } from '../protocol/resumption';
import { describeIssues, type RunInput, runInputSchema } from '../protocol/schemas';
import { oneLine } from '../protocol/text';
import type { Engine } from './engine';
import { newRunId } from './ids';
import { taskQueueOf, workerName } from './local/worker';
import { cautions, obstacles } from './preflight';
import { RunHandle } from './run-handle';
import type { Workspace } from './workspace';

export interface StartOptions {
  params?: Record<string, string | number | boolean>;
  /** If a run with this id is open, that run is returned and none is started. */
  id?: string;
  /** Nobody is watching, so fallbacks apply at once. */
  unattended?: boolean;
  /** For checkpoints that name none. */
  fallback?: Fallback;
  budgetUsd?: number;
  /** The length of history at which it continues as new. Default 12,000. */
  maxHistoryEvents?: number;
}

export async function startRun(
  engine: Engine,
  workspace: Workspace,
  plan: Plan,
  options: StartOptions,
  resumed?: { ledger: Ledger; journal: JournalState },
): Promise<RunHandle> {
  const { project, cwd, environment, variables, settings } = workspace;
  const { data: request, error } = runInputSchema.safeParse(options);
  if (error) throw new UsageError(describeIssues(error));
  const problems = obstacles(plan, request, { variables, settings, cwd });
  if (problems.length > 0) throw new UsageError(problems.join('\n'));
  for (const caution of cautions(plan, request, { variables, settings })) engine.notice(caution);

  const id = options.id ?? newRunId(plan.name);
  const taskQueue = taskQueueOf(project);
  const worker = { taskQueue, project };
  const { params, secrets } = await sealSecrets(engine, plan, request.params, resumed?.ledger.secrets);
  const runner = defaultRunner({ variables, settings });
  const setting = { project, cwd, environment: randomUUID(), runner, budgetUsd: settings.budget, secrets };
  const input: RunInput = { ...request, params, plan, setting };

  await engine.call(async (client) => {
    const owner = { run: id, worker: workerName(taskQueue, engine.remote), savedAt: Date.now() };
    await engine.home.environments.save(setting.environment, { ...environment, owner });
    try {
      await client.workflow.start(plan.name, {
        workflowId: id,
        // This call may be repeated, after a first try that did start the run.
        workflowIdReusePolicy: options.id ? 'ALLOW_DUPLICATE' : 'REJECT_DUPLICATE',
        taskQueue,
        args: resumed ? [input, resumed] : [input],
        memo: { [MEMO_KEY]: { project } satisfies Memo },
        workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
        staticSummary: plan.description && oneLine(plan.description, 120),
      });
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
  }, worker);
  return new RunHandle(engine, id, worker);
}

async function sealSecrets(
  { home }: Engine,
  plan: Plan,
  given: Record<string, string>,
  sealed: string[] = [],
): Promise<{ params: Record<string, string>; secrets: string[] }> {
  const params = { ...given };
  const secrets: string[] = [];
  for (const { name, secret, default: usual } of plan.params) {
    const value = given[name] ?? usual;
    if (secret && value && !sealed.includes(value))
      secrets.push((params[name] = await home.vault.seal(value)));
  }
  return { params, secrets };
}
