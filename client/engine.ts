import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection, isGrpcServiceError } from '@temporalio/client';
import { type Cluster, localCluster, namedCluster } from '../project/cluster';
import { StoppedError, TenutoError, UsageError } from '../project/errors';
import {
  type DeploymentSettings,
  engineVariables,
  readDeploymentSettings,
  storageVariables,
} from '../project/settings/deployment';
import { readEnvironment, type Variables, variablesOf } from '../project/variables';
import type { Workspace } from '../project/workspace';
import { isPool, poolQueue } from '../protocol/pool';
import { awsVariables } from '../storage/aws-credentials';
import { fullDisk, isFull } from '../storage/disk-space';
import { StorageError } from '../storage/errors';
import { Home } from '../storage/home';
import { dataConverter } from '../storage/payloads';
import { machineVariables } from './local/daemons';
import { addressOf, DIRECT, ensureServer } from './local/server';
import { provideTemporal } from '../server/temporal-program';
import { LocalWorker, taskQueueOf, workerName } from './local/worker';
import { holderInterceptor } from './pool/holder';

/** A call that gets no answer is made again, after a look at whether the server and the worker live. */
const FIRST_DEADLINE_MS = 3000;
const GIVE_UP_MS = 90_000;
const FULL_DISK_MS = 10_000;
const CONNECT_TIMEOUT_MS = 5000;

/** gRPC's CANCELLED, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, ABORTED and UNAVAILABLE. */
const PASSING_CODES = [1, 4, 8, 10, 14];

export interface WorkerAddress {
  taskQueue: string;
  /** Not known for a run that another Temporal client started, until a worker has taken it. */
  project?: string;
}

interface CallOptions {
  /** It is running when the work is called. */
  worker?: WorkerAddress;
  /** Added to the deadline, for work that takes long even when all is well. */
  extraMs?: number;
}

/** The way to Temporal. Every call first restarts whatever it needs that has died. */
export class Engine {
  readonly home: Home;
  readonly remote: Cluster | undefined;
  readonly deployment: DeploymentSettings;
  /** Where this project's runs go. */
  readonly taskQueue: string;
  private readonly variables: Variables;
  private connected?: { key: string; client: Promise<Client> };

  constructor(
    readonly workspace: Workspace,
    readonly notice: (message: string) => void,
    private readonly staysDown = false,
  ) {
    this.variables = engineVariables(workspace.homePath, workspace.variables);
    this.deployment = readDeploymentSettings(this.variables);
    this.home = openHome(workspace.homePath, this.deployment, this.variables);
    this.taskQueue = this.queueOf(workspace.project);
    try {
      this.remote = namedCluster(this.variables);
    } catch (error) {
      throw new UsageError(`the TEMPORAL_ settings are not valid: ${(error as Error).message}`);
    }
  }

  queueOf(project: string): string {
    return this.deployment.pool ? poolQueue(this.deployment.pool) : taskQueueOf(project);
  }

  /** Where a run's folder is on this machine. In a pool, each machine has the project at a path of its own. */
  folderOf({ project, cwd }: { project: string; cwd: string }): string {
    return this.deployment.pool ? join(this.workspace.project, relative(project, cwd)) : cwd;
  }

  /** If the local server has to be started, `worker` starts beside it. */
  async cluster(worker?: WorkerAddress): Promise<Cluster> {
    if (this.remote) return this.remote;
    if (this.staysDown && this.stoppedSince(0))
      throw new StoppedError('the engine was stopped with `tenuto down`');
    const program = (): Promise<string> => provideTemporal(this.variables, this.notice, this.home);
    const meanwhile = (address: string): unknown => worker && this.workerFor(worker, address)?.wake();
    return localCluster(
      addressOf(await ensureServer(this.home, this.variables, program, meanwhile, this.notice)),
    );
  }

  /** `work` must be safe to repeat. */
  async call<T>(work: (client: Client) => Promise<T>, options: CallOptions = {}): Promise<T> {
    const { worker, extraMs = 0 } = options;
    const started = Date.now();
    for (let deadlineMs = FIRST_DEADLINE_MS; ; deadlineMs *= 1.5) {
      const cluster = await this.cluster(worker);
      const client = await this.clientFor(cluster);
      if (worker) await this.workerFor(worker, cluster.address)?.ensure(() => this.cluster());
      try {
        return await client.withDeadline(Date.now() + deadlineMs + extraMs, () => work(client));
      } catch (error) {
        const cause = StorageError.behind(error);
        if (cause) throw new TenutoError(cause.message);
        if (!isPassing(error)) throw error;
        if (Date.now() - started > FULL_DISK_MS && this.isDiskFull())
          throw new TenutoError(`Temporal cannot record anything, since ${fullDisk(this.home.path)}`);
        if (Date.now() - started > GIVE_UP_MS) {
          throw new TenutoError(
            `Temporal at ${cluster.address} does not answer${worker ? ', or no worker serves this run' : ''}`,
          );
        }
        await sleep(100);
      }
    }
  }

  /** This project's worker, whether or not it has run before. */
  async ownWorker(): Promise<LocalWorker> {
    const { taskQueue, workspace, variables } = this;
    return this.localWorker(taskQueue, workspace.project, (await this.cluster()).address, variables);
  }

  /** Whether runs from here go to a pool that has no worker for this folder, and so bring no variables. */
  get onlySubmits(): boolean {
    return isPool(this.taskQueue) && this.poolMember() === undefined;
  }

  async wake(worker: WorkerAddress): Promise<void> {
    await this.workerFor(worker, (await this.cluster()).address)?.wake();
  }

  /** Whether the local server has no room to write. */
  isDiskFull(): boolean {
    return !this.remote && isFull(this.home.path);
  }

  /** Whether someone has run `down` since then. A watcher must not undo that. */
  stoppedSince(time: number): boolean {
    return (this.home.server.markedAt('stopped') ?? 0) > time;
  }

  async close(): Promise<void> {
    const closing = this.connected?.client;
    this.connected = undefined;
    await closing?.then((client) => client.connection.close()).catch(() => undefined);
  }

  /** Absent when that project is on another machine. */
  private workerFor({ taskQueue, project }: WorkerAddress, address: string): LocalWorker | undefined {
    const name = workerName(taskQueue, this.remote);
    const known = this.home.worker(name).state()?.project;
    if (isPool(taskQueue)) {
      // Only `up` puts a background worker in a pool, and it leaves the variables to restart it with.
      const joined = this.home.environments.load(name);
      return joined && known ? this.localWorker(taskQueue, known, address, variablesOf(joined)) : undefined;
    }
    // A run's own word for its project may be a stranger's.
    const root = known || project;
    if (!root || (this.remote && !existsSync(root))) return undefined;
    return this.localWorker(taskQueue, root, address, this.variablesFor(root));
  }

  private localWorker(
    taskQueue: string,
    project: string,
    address: string,
    variables: Variables,
  ): LocalWorker {
    const state = { project, taskQueue, address, local: !this.remote };
    const isOwn = project === this.workspace.project;
    return new LocalWorker(this.home, workerName(taskQueue, this.remote), state, variables, isOwn);
  }

  /** Another project's key and bucket are those in its own `.env`, not in this one's. */
  private variablesFor(project: string): Variables {
    if (project === this.workspace.project) return this.variables;
    const ours = { ...storageVariables(this.variables), ...awsVariables(this.variables) };
    const theirs = variablesOf(readEnvironment(project, project, this.workspace.environment.shell));
    const rest = Object.entries(this.variables).filter(([name]) => !(name in ours));
    return { ...Object.fromEntries(rest), ...storageVariables(theirs), ...awsVariables(theirs) };
  }

  /** The id of this project's worker in the pool, if it has one. */
  private poolMember(): string | undefined {
    const daemon = this.home.worker(workerName(this.taskQueue, this.remote));
    const state = daemon.state();
    return daemon.markedAt('pinned') && state?.project === this.workspace.project ? state.id : undefined;
  }

  /** A restarted server gets a new connection, since the old one would first sit out its backoff. */
  private clientFor(cluster: Cluster): Promise<Client> {
    const key = this.remote ? cluster.address : `${this.home.server.pid()}`;
    if (this.connected?.key !== key) {
      void this.close();
      this.connected = { key, client: this.connect(cluster) };
    }
    return this.connected.client;
  }

  private async connect({ address, namespace, connectionOptions }: Cluster): Promise<Client> {
    const connection = Connection.lazy({
      ...connectionOptions,
      ...(!this.remote && DIRECT),
      connectTimeout: CONNECT_TIMEOUT_MS,
      // `call` retries. The SDK's own retry, on a timer, throws out of reach if the connection has closed since.
      interceptors: [],
    });
    if (this.remote) {
      await connection.ensureConnected().catch(async (error: Error) => {
        this.connected = undefined;
        await connection.close();
        throw new TenutoError(
          `cannot reach Temporal at ${address}: ${((error.cause as Error | undefined) ?? error).message}`,
        );
      });
    }
    const client: Client = new Client({
      connection,
      namespace,
      dataConverter: dataConverter(this.home),
      interceptors: {
        workflow: [
          holderInterceptor(
            () => client,
            () => this.poolMember(),
          ),
        ],
      },
    });
    return client;
  }
}

function openHome(path: string, deployment: DeploymentSettings, all: Variables): Home {
  // The worker has no others, so credentials that a command finds are found there too.
  const variables = { ...machineVariables(all), ...awsVariables(all) };
  try {
    return new Home(path, { ...deployment, variables });
  } catch (error) {
    throw new UsageError(`cannot use TENUTO_HOME: ${(error as Error).message}`);
  }
}

export function isPassing(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (!isGrpcServiceError(error))
    return /Channel has been shut down/.test(error.message) || isPassing(error.cause);
  // No worker yet, a broken stream, and a task that timed out with its worker have no codes of their own.
  return (
    PASSING_CODES.includes(error.code) ||
    /no poller seen|RST_STREAM|Workflow Task in failed state/.test(error.details)
  );
}
