import { ApplicationFailure, log } from '@temporalio/activity';
import type { CompiledFlow } from '../dsl/compiled-flow';
import { compileSource } from '../project/flows';
import { defaultRunner, whyUnavailable } from '../project/runners';
import { readSettings } from '../project/settings/read';
import { readEnvironment, variablesOf } from '../project/variables';
import type { RunSetting } from '../protocol/schemas';
import type { StepContext } from '../protocol/step';
import type { Packed } from '../record/chunks';
import { saveRecord } from '../record/record-store';
import type { RunRecord } from '../record/run-record';
import { keepShell } from '../storage/kept-shell';
import { ActivityContext, type WorkerContext } from './context';
import type { WorkerWithFeatures } from './features';
import { endJobs } from './jobs/end-jobs';
import { endAsyncHooks } from './limits/async-hooks';
import { closeServers } from './mcp/servers';

export interface PreparedRun {
  plan: CompiledFlow;
  setting: RunSetting;
}

/** Does for a run that another Temporal client started by name what Tenuto's client does for its own. */
export async function prepareRun(
  { home, project, name: worker, features }: WorkerWithFeatures,
  input: { run: string; flow: string; key: string },
): Promise<PreparedRun> {
  if (/[/\\]/.test(input.flow))
    throw ApplicationFailure.nonRetryable(`${input.flow} is a path, not a flow's name`);
  const compiled = compileSource(input.flow, { cwd: project, homePath: home.path, features });
  const environment = readEnvironment(project, project, home.environments.load(worker)?.shell ?? process.env);
  const variables = variablesOf(environment);
  const settings = readSettings(project, home.path, variables);
  await home.environments.save(input.key, {
    ...environment,
    owner: { run: input.run, worker, savedAt: Date.now() },
  });
  const runner = defaultRunner({ variables, settings });
  return {
    plan: compiled,
    setting: {
      project,
      cwd: project,
      environment: input.key,
      runner,
      budgetUsd: settings.budget,
      secrets: [],
    },
  };
}

export function isAvailable(
  worker: WorkerContext,
  { context, runner }: { context: StepContext; runner: string },
): Promise<boolean> {
  return Promise.resolve(whyUnavailable(runner, new ActivityContext(worker, context)) === undefined);
}

interface Closing {
  spool: string;
  earlierSpools?: string[];
  environment: string;
  cancelled: boolean;
  record?: Omit<RunRecord, 'carried'> & { packed: Packed };
}

/**
 * Stores the run's record, and returns its hash. What a flow left running on purpose, such as a server, is ended only
 * if the run was cancelled.
 */
export async function closeRun(worker: WorkerWithFeatures, closing: Closing): Promise<string | null> {
  const { spool, earlierSpools = [], environment, cancelled, record } = closing;
  const { home } = worker;
  await closeServers(worker, spool);
  await endAsyncHooks(worker, spool);
  for (const one of cancelled ? [spool, ...earlierSpools] : []) await endJobs(worker, one);
  await worker.features.files.stopped(home, spool);
  await home.scratch(earlierSpools[0] ?? spool).close();
  await home.removeExpiredScratch();
  // The run must end all the same. A resume that needs them says that they are gone.
  await keepShell(home, closing).catch(() => undefined);
  await home.environments.remove(environment);
  if (!record) return null;
  const { packed, ...rest } = record;
  // The run does not wait for a bucket that is down, since its history holds the same.
  return saveRecord(home.blobs, rest, packed).catch((error: unknown) => {
    log.warn('The record of a run was not stored', { error });
    return null;
  });
}
