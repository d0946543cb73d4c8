import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { endJobs } from '../../../activities/jobs/end-jobs';
import { Engine } from '../../../client/engine';
import { Services } from '../../../client/local/services';
import { RunHandle } from '../../../client/run-handle';
import { listRuns } from '../../../client/run-lookup';
import { hasClosed, type RunInfo, summaryOf } from '../../../client/summary';
import type { Features } from '../../../project/features';
import { Workspace } from '../../../project/workspace';
import { NOTIFY_WORKFLOW } from '../../../protocol/notices';
import { lastingHome } from '../../../storage/ephemeral';
import { namesIn } from '../../../storage/files';
import { discard } from '../../../storage/scratch';
import { keepRun } from './kept-runs';
import { hidingSecrets } from './secrets';

/** For a cancelled run's own clean-up. */
const CANCEL_MS = 5 * 60_000;
const NOTIFY_MS = 15_000;
const POLL_MS = 100;

/** Cancels an ephemeral home's runs, keeps their summaries, ends all its processes and deletes it. */
export async function takeDown(path: string, features: Features): Promise<void> {
  const workspace = new Workspace({ cwd: path, env: { ...process.env, TENUTO_HOME: path } }, features, path);
  const engine = new Engine(workspace, () => undefined, true);
  const { home } = engine;
  if (home.server.isAlive()) await endRuns(engine).catch(warn);
  const services = new Services(engine, workspace);
  await services.down();
  // Also what a step that passed has left running.
  const spools = namesIn(join(path, 'spools'));
  await Promise.all(spools.map((spool) => endJobs({ home }, spool).catch(warn)));
  // One of those may have been a `tenuto` command, which starts whatever is down.
  await services.down();
  await discard(path);
}

async function endRuns(engine: Engine): Promise<void> {
  await Promise.all((await listRuns(engine, [])).map((info) => endRun(engine, info).catch(warn)));
  const query = `WorkflowType = '${NOTIFY_WORKFLOW}' AND ExecutionStatus = 'Running'`;
  for (const deadline = Date.now() + NOTIFY_MS; Date.now() < deadline; await sleep(POLL_MS))
    if ((await engine.call(({ workflow }) => workflow.count(query))).count === 0) return;
}

async function endRun(engine: Engine, info: RunInfo): Promise<void> {
  const { project } = summaryOf(info);
  const handle = new RunHandle(engine, info.workflowId, { taskQueue: info.taskQueue, project });
  const hide = hidingSecrets(engine.workspace.at(project).environment);
  const [before, flow] = await Promise.all([handle.status(), handle.plan()]);
  const cancelled = { ...before, status: 'cancelled' as const, endedAt: new Date().toISOString() };
  const run = hasClosed(info)
    ? before
    : await Promise.race([handle.cancel(), sleep(CANCEL_MS, cancelled, { ref: false })]);
  // What nobody answered is why it ended.
  const questions = run.status === 'cancelled' ? before.questions : [];
  await keepRun(lastingHome(engine.home.path), { run: hide({ ...run, questions }), flow });
}

function warn(error: Error): void {
  process.stderr.write(`While the ephemeral server was taken down: ${error.message}\n`);
}
