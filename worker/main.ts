import { join } from 'node:path';
import { Client } from '@temporalio/client';
import type { Logger } from '@temporalio/common';
import { NativeConnection, Runtime, Worker, type WorkerOptions } from '@temporalio/worker';
import { z } from 'zod';
import { createActivities } from '../activities';
import { WORKER_FEATURES } from '../features/worker';
import { localCluster, namedCluster } from '../project/cluster';
import { readDeploymentSettings } from '../project/settings/deployment';
import type { Variables } from '../project/variables';
import { identityOf, ownQueue } from '../protocol/pool';
import { ALL_WORKFLOWS } from '../protocol/visibility';
import { registerCluster } from '../storage/clean-up';
import { isEphemeral } from '../storage/ephemeral';
import { Home } from '../storage/home';
import { dataConverter } from '../storage/payloads';
import { cleanUpPeriodically } from './clean-up';
import { log, temporalLogger } from './logger';
import { poolActivities } from './pool';
import { Recovery } from './recovery';
import { startResidents } from './residents';
import { QUICK_STOP_MS, stopper } from './stopping';
import { storageOptions } from './storage-failures';
import { runUpkeep } from './upkeep';

const TUNING = {
  // Watching a job or a stream costs next to nothing, so there are many slots.
  maxConcurrentActivityTaskExecutions: 1000,
  // By default a dead worker's runs stand still for 10 s, and a cancellation takes 4 s to arrive.
  stickyQueueScheduleToStartTimeout: '1s',
  maxHeartbeatThrottleInterval: '500ms',
  // Watchers of jobs detach at once. A model request is not cancelled by a shutdown.
  shutdownGraceTime: 0,
  // The steps of a fan-out come back with the server's answer, and need no poll each.
  maxEagerActivityReservationsPerWorkflowTask: 64,
} satisfies Partial<WorkerOptions>;

/** A project's worker. `client/local/` starts it by path, with the home folder and its own name in it. */
async function main(): Promise<void> {
  const [homePath, name] = z.tuple([z.string(), z.string()]).parse(process.argv.slice(2));
  const deployment = readDeploymentSettings(process.env as Variables);
  const home = new Home(homePath, { ...deployment, variables: process.env as Variables });
  const daemon = home.worker(name);
  const state = daemon.state();
  if (!state) throw new Error(`${daemon.folder} describes no worker`);
  const { id, taskQueue, project } = state;

  const recovery = new Recovery();
  installRuntime(recovery.listeningTo(temporalLogger), deployment.metricsAddress);
  const cluster = state.local ? undefined : namedCluster(process.env as Variables);
  const { address, namespace, connectionOptions } = cluster ?? localCluster(state.address);
  const connect = (): Promise<NativeConnection> => NativeConnection.connect(connectionOptions);
  // The local server may be starting too. It answers long before it is known to be this home's.
  const serverIsUp = state.local ? home.server.untilReady() : Promise.resolve();
  const connection = await (state.local ? connect().catch(() => serverIsUp.then(connect)) : connect());
  const common = { connection, namespace, dataConverter: dataConverter(home) };
  const client = new Client(common);
  const user = { client, address, runsQuery: ALL_WORKFLOWS };

  const context = { home, project, name, features: WORKER_FEATURES };
  const activities = createActivities(context);
  const { shared, own } = id
    ? poolActivities(context, id, activities)
    : { shared: activities, own: undefined };
  const options = { ...common, ...storageOptions(home), ...TUNING, ...(id && { identity: identityOf(id) }) };
  const bundle = home.cipher.isOn ? 'workflows.encrypting.bundle.js' : 'workflows.bundle.js';
  const workflowBundle = { codePath: join(__dirname, bundle) };
  const workers = [await Worker.create({ ...options, taskQueue, activities: shared, workflowBundle })];
  if (id)
    workers.push(await Worker.create({ ...options, taskQueue: ownQueue(taskQueue, id), activities: own }));

  await serverIsUp;
  await registerCluster(home, user);
  const running = Promise.all(workers.map((worker) => worker.run()));
  const stopping = new AbortController();
  const stop = stopper(workers, deployment.drainMs, stopping);
  // They would take the chat messages that are meant for the user's own server.
  if (!isEphemeral(home.path))
    startResidents(WORKER_FEATURES.residents, { ...context, client, taskQueue, signal: stopping.signal });
  void runUpkeep(context, state, client).then((reason) => stop(reason, QUICK_STOP_MS));
  void cleanUpPeriodically(home, daemon, user, deployment, WORKER_FEATURES.cleanUp);
  void recovery.watchForStuckRuns(client, home, taskQueue);
  daemon.mark('ready');
  log.info(state, 'Ready');
  await running;
}

function installRuntime(logger: Logger, metricsAddress: string | undefined): void {
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} },
      metrics: metricsAddress ? { prometheus: { bindAddress: metricsAddress } } : undefined,
    },
  });
}

main().then(
  () => process.exit(0),
  (error: unknown) => {
    log.fatal({ err: error }, 'The worker failed');
    process.exit(1);
  },
);
