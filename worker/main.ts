import { join } from 'node:path';
import { Client } from '@temporalio/client';
import { NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { z } from 'zod';
import { createActivities } from '../activities';
import { localCluster, namedCluster } from '../project/cluster';
import type { Variables } from '../project/variables';
import { Home } from '../storage/home';
import { dataConverter } from '../storage/payloads';
import { log, temporalLogger } from './logger';
import { keepHouse } from './upkeep';

/** Watching a job or a stream costs next to nothing, so there are many slots. */
const MAX_ACTIVITIES = 1000;

/** A project's worker. `client/local/` starts it by path, with the home folder and its own name in it. */
async function main(): Promise<void> {
  const [homePath, name] = z.tuple([z.string(), z.string()]).parse(process.argv.slice(2));
  const home = new Home(homePath);
  const daemon = home.worker(name);
  const state = daemon.state();
  if (!state) throw new Error(`${daemon.folder} describes no worker`);

  Runtime.install({
    logger: temporalLogger,
    telemetryOptions: { logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} } },
  });
  const cluster = state.local ? undefined : namedCluster(process.env as Variables);
  const { namespace, connectionOptions } = cluster ?? localCluster(state.address);
  const connection = await NativeConnection.connect(connectionOptions);
  const host = { home, project: state.project, worker: name };
  const converter = dataConverter(home.blobs);
  const worker = await Worker.create({
    connection,
    namespace,
    taskQueue: state.taskQueue,
    workflowBundle: { codePath: join(__dirname, 'workflows.bundle.js') },
    activities: createActivities(host),
    dataConverter: converter,
    maxConcurrentActivityTaskExecutions: MAX_ACTIVITIES,
    // By default a dead worker's runs stand still for 10 s, and a cancellation takes 4 s to arrive.
    stickyQueueScheduleToStartTimeout: '1s',
    maxHeartbeatThrottleInterval: '500ms',
    // Jobs live on, and a request in flight gets a moment to finish.
    shutdownGraceTime: 0,
    shutdownForceTime: '5s',
  });

  const client = new Client({ connection, namespace, dataConverter: converter });
  void keepHouse(host, state, client).then((reason) => {
    log.info({ reason }, 'Stopping');
    if (worker.getState() === 'RUNNING') worker.shutdown();
  });
  daemon.mark('ready');
  log.info(state, 'Ready');
  await worker.run();
}

main().then(
  () => process.exit(0),
  (error: unknown) => {
    log.fatal({ err: error }, 'The worker failed');
    process.exit(1);
  },
);
