import type { ChildProcess } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { TenutoError } from '../../project/errors';
import type { Workspace } from '../../project/workspace';
import { ALL_WORKFLOWS } from '../../protocol/visibility';
import { LOOPBACK } from '../../server/temporal-command';
import { cleanUp, type CleanUpResult } from '../../storage/clean-up';
import { StorageError } from '../../storage/errors';
import type { RemovedCandidates } from '../../storage/git/candidates';
import { type CodecServer, serveCodec } from '../codec';
import type { Engine } from '../engine';
import { wakeScheduled } from '../schedules/workers';
import { removeLosingBranches } from './candidates';
import { type Finding, runDoctor } from './doctor';
import { endTrial } from './upgrade';

export interface UpResult {
  address: string;
  namespace: string;
  /** Null on a cluster, as is `serverPid`. */
  ui: string | null;
  taskQueue: string;
  serverPid: number | null;
  workerPid: number | null;
}

export interface DownResult {
  server: boolean;
  /** The projects whose workers were stopped. */
  workers: string[];
}

/** Starts, stops and examines the local server and workers. */
export class Services {
  constructor(
    private readonly engine: Engine,
    private readonly workspace: Workspace,
  ) {}

  /** The worker stays up when idle. Runs that other Temporal clients start get the caller's variables. */
  async up(): Promise<UpResult> {
    const { engine, workspace } = this;
    const { taskQueue } = engine;
    const { address, namespace } = await engine.cluster({ taskQueue, project: workspace.project });
    await engine.call((client) => client.workflowService.getSystemInfo({}));
    const worker = await engine.ownWorker();
    await worker.ensure(() => engine.cluster());
    const { daemon, name } = worker;
    daemon.mark('pinned');
    await engine.home.environments.save(name, workspace.environment);
    await wakeScheduled(engine);
    const serverPid = engine.remote ? undefined : engine.home.server.pid();
    return {
      address,
      namespace,
      ui: this.uiUrl(),
      taskQueue,
      serverPid: serverPid ?? null,
      workerPid: daemon.pid() ?? null,
    };
  }

  /** Stops this home's workers, job host and server. Commands that are running go on, and so do runs, later. */
  async down(): Promise<DownResult> {
    const { home } = this.engine;
    mkdirSync(home.server.folder, { recursive: true });
    home.server.mark('stopped');
    const stopped = await Promise.all(
      home.workerNames().map(async (name) => {
        const daemon = home.worker(name);
        daemon.unmark('pinned');
        await home.environments.remove(name);
        return (await daemon.exclusively(() => daemon.stop())) ? [daemon.state()?.project ?? name] : [];
      }),
    );
    await Promise.all(home.jobHosts().map((host) => host.stop()));
    await this.engine.workspace.features.stop?.(home);
    await this.engine.close();
    const server = await home.server.exclusively(() => endTrial(home).then(() => home.server.stop()));
    return { server, workers: stopped.flat() };
  }

  /** Runs this project's worker in the foreground, in place of the background one. */
  async runWorker(): Promise<ChildProcess> {
    return (await this.engine.ownWorker()).runInForeground();
  }

  /** Removes the blobs and spools that no retained run or schedule needs. */
  async cleanUp({ dryRun = false } = {}): Promise<CleanUpResult> {
    const { engine } = this;
    const { address } = await engine.cluster();
    // It may take minutes, so it runs outside the deadline of a call.
    const client = await engine.call((connected) => Promise.resolve(connected));
    const options = {
      graceMs: engine.deployment.gcGraceMs,
      dryRun,
      afterwards: engine.workspace.features.cleanUp,
    };
    return cleanUp(engine.home, { client, address, runsQuery: ALL_WORKFLOWS }, options).catch(
      (error: unknown) => {
        const cause = StorageError.behind(error);
        throw cause ? new TenutoError(`the clean-up stopped, because ${cause.message}`) : error;
      },
    );
  }

  /** Removes the branches that `best` blocks did not merge, with their worktrees. */
  async removeLosingBranches({ dryRun = false } = {}): Promise<RemovedCandidates> {
    return removeLosingBranches(
      this.engine,
      await this.engine.call((client) => Promise.resolve(client)),
      dryRun,
    );
  }

  /** Serves the endpoint that shows encrypted and large payloads to the Temporal UI and CLI. */
  serveCodec(): Promise<CodecServer> {
    const { codecAddress: address, codecOrigin: origin = this.uiUrl() } = this.engine.deployment;
    return serveCodec(this.engine.home, address, origin);
  }

  /** Looks at the set-up, and starts nothing. */
  doctor(): Promise<Finding[]> {
    return runDoctor(this.engine, this.workspace);
  }

  /** The Temporal UI of the local server, or its page for one run. */
  uiUrl(run?: string): string | null {
    const state = this.engine.remote ? undefined : this.engine.home.server.state();
    if (!state) return null;
    return `http://${LOOPBACK}:${state.uiPort}${run ? `/namespaces/default/workflows/${encodeURIComponent(run)}` : ''}`;
  }
}
