import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Cluster } from '../../project/cluster';
import { readDeploymentSettings, storageVariables } from '../../project/settings/deployment';
import { type Variables, variablesOf } from '../../project/variables';
import { TASK_QUEUE_PREFIX } from '../../protocol/names';
import { isPool } from '../../protocol/pool';
import { awsVariables } from '../../storage/aws-credentials';
import { type Daemon, KEEP_ALIVE } from '../../storage/daemon';
import { digest } from '../../storage/digest';
import { FORMATS } from '../../storage/format';
import type { Home, WorkerState } from '../../storage/home';
import { DIST } from '../../storage/package';
import { slug } from '../ids';
import { failedToStart, isReady, machineVariables, untilUp } from './daemons';

const START_ATTEMPTS = 5;
const AWS_IDENTITY =
  /^AWS_(PROFILE|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|ROLE_ARN|CONTAINER_\w+|\w+_FILE)$/;
const WORKER_MAIN = join(DIST, 'worker', 'main.js');
const WORKFLOW_THREAD = join(dirname(WORKER_MAIN), 'workflow-thread.js');

export function taskQueueOf(project: string): string {
  return `${TASK_QUEUE_PREFIX}${slug(basename(project))}-${digest(project, 8)}`;
}

/** A project may have a worker on the local server and one on a cluster at the same time. */
export function workerName(taskQueue: string, remote: Cluster | undefined): string {
  return remote ? `${taskQueue}-${digest(`${remote.address}/${remote.namespace}`, 8)}` : taskQueue;
}

/** A project's worker on this machine. */
export class LocalWorker {
  readonly daemon: Daemon<WorkerState>;

  constructor(
    private readonly home: Home,
    readonly name: string,
    private state: WorkerState,
    private readonly variables: Variables,
    /** Whether a worker with another key or bucket is replaced. Only its own project may decide that. */
    private readonly isOwn: boolean,
  ) {
    this.daemon = home.worker(name);
  }

  /** Starts it if it is dead, and does not wait for it. */
  async wake(): Promise<void> {
    const { daemon, state, variables } = this;
    // A shell that merely lacks the key must not turn encryption off.
    const storage = this.isOwn ? storageDigest(variables) : undefined;
    const aws = this.isOwn ? awsDigest(variables) : undefined;
    // One that started before this copy of Tenuto was built or installed runs older code.
    const isCurrent = (): boolean =>
      daemon.isAlive() &&
      daemon.state()?.address === state.address &&
      (daemon.state()?.format ?? 1) >= FORMATS.history &&
      (!storage || daemon.state()?.storage === storage) &&
      (!aws || daemon.state()?.aws === aws) &&
      (daemon.markedAt('state.json') ?? 0) >= builtAt();
    if (!isCurrent()) {
      await daemon.exclusively(async () => {
        if (isCurrent()) return;
        await daemon.stop();
        const cluster = Object.entries(variables).filter(
          ([name]) => !state.local && name.startsWith('TEMPORAL_'),
        );
        const shell = {
          ...machineVariables(variables),
          ...storageVariables(variables),
          ...Object.fromEntries(cluster),
        };
        // They count as those of `.env` do, so a run that takes the worker's variables keeps them from its agents.
        const needed = variablesOf({ shell, dotenv: bucketCredentialVariables(variables) });
        // In a pool it also works for runs that bring no variables of their own.
        await this.start(isPool(state.taskQueue) ? variables : needed);
      });
    }
    daemon.mark('wanted');
  }

  /** It may be killed, or lose its server, in the second that it takes to start. Hence `ensureServer`, whose address may be new. */
  async ensure(ensureServer: () => Promise<Cluster>): Promise<void> {
    for (let attempt = 0; attempt < START_ATTEMPTS; attempt++) {
      if (attempt > 0) this.state = { ...this.state, address: (await ensureServer()).address };
      await this.wake();
      if (await untilUp(this.daemon, () => isReady(this.daemon))) return;
    }
    throw failedToStart('the worker', this.daemon);
  }

  /** After a death that nobody meant. Its variables are those that the dead one had. */
  restart(): Promise<void> {
    const { daemon } = this;
    return daemon.exclusively(async () => {
      if (daemon.markedAt(KEEP_ALIVE) && !daemon.isAlive()) await this.start(this.variables);
    });
  }

  /** Takes over from the background worker, with the caller's terminal and all of its variables. */
  runInForeground(): Promise<ChildProcess> {
    return this.daemon.exclusively(async () => {
      await this.daemon.stop();
      this.daemon.mark('pinned');
      return this.start(this.variables, true);
    });
  }

  private start(variables: Variables, foreground = false): Promise<ChildProcess> {
    const { daemon, state } = this;
    const id = isPool(state.taskQueue)
      ? (readDeploymentSettings(variables).workerId ??
        daemon.state()?.id ??
        `${slug(hostname())}-${randomUUID().slice(-6)}`)
      : undefined;
    const argv = [process.execPath, '--require', WORKFLOW_THREAD, WORKER_MAIN, this.home.path, this.name];
    const storage = storageDigest(variables);
    return daemon.start(
      argv,
      variables,
      { ...state, id, storage, aws: awsDigest(variables), foreground, format: FORMATS.history },
      foreground,
    );
  }
}

function storageDigest(variables: Variables): string | undefined {
  const { keys, bucket } = readDeploymentSettings(variables);
  return keys.length > 0 || bucket ? digest(JSON.stringify([keys, bucket]), 8) : undefined;
}

/** The `AWS_*` variables, if the bucket has no keys of its own. */
export function bucketCredentialVariables(variables: Variables): Variables {
  const { bucket } = readDeploymentSettings(variables);
  return bucket && !bucket.accessKeyId ? awsVariables(variables) : {};
}

/** Absent for a shell that names no credentials, which must not take away those that the worker has. */
function awsDigest(variables: Variables): string | undefined {
  const named = Object.entries(bucketCredentialVariables(variables)).filter(([name]) =>
    AWS_IDENTITY.test(name),
  );
  return named.length > 0 ? digest(JSON.stringify(named.sort()), 8) : undefined;
}

function builtAt(): number {
  const built =
    statSync(join(dirname(WORKER_MAIN), 'workflows.bundle.js'), { throwIfNoEntry: false })?.ctimeMs ?? 0;
  // With a clock that was set back, no worker would ever be new enough.
  return built < Date.now() ? built : 0;
}
