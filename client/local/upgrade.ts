import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Client, Connection, isGrpcServiceError } from '@temporalio/client';
import { TenutoError } from '../../project/errors';
import type { Variables } from '../../project/variables';
import { oneLine } from '../../protocol/text';
import { copyDatabase } from '../../server/backup';
import { USUAL_PORTS } from '../../server/temporal-command';
import {
  databaseVersion,
  hasDatabase,
  recordedVersion,
  serverVersion,
  VERSION_FILE,
} from '../../server/versions';
import { Daemon } from '../../storage/daemon';
import { writeDurably } from '../../storage/files';
import { Home } from '../../storage/home';
import { failedToStart, START_TIMEOUT_MS } from './daemons';
import { addressOf, DIRECT, finishStart, launch, listen } from './launch-server';

const TRIAL = 'trial';
const RUNS_READ = 5;
/** gRPC's code. */
const NOT_FOUND = 5;

/** Call it before `program` opens the home's database. Another version first has to work on a copy. */
export async function prepareDatabase(
  home: Home,
  variables: Variables,
  program: string,
  notice?: (message: string) => void,
): Promise<void> {
  await endTrial(home);
  const version = await serverVersion(program, variables);
  const written = await databaseVersion(home, variables);
  if (hasDatabase(home) && written !== version) {
    const old = written ? `server ${written}` : 'the server that wrote it';
    const backup = join(home.path, 'backups', `temporal-${written ?? 'unknown'}`);
    try {
      await copyDatabase(home.path, backup);
      await tryCopy(home, backup, variables, program);
    } catch (error) {
      throw new TenutoError(
        `Temporal server ${version} failed its trial on a copy of the database in ${home.path}. The database is unchanged. ` +
          `To go on with it, set TENUTO_TEMPORAL_BIN to a \`temporal\` with ${old}. To start afresh, set TENUTO_HOME to a new folder.\n` +
          oneLine((error as Error).message, 1000),
      );
    }
    notice?.(
      `Temporal server ${version} now opens the database, after a trial on a copy. The backup is ${backup}.`,
    );
  }
  if (recordedVersion(home) !== version) await writeDurably(join(home.path, VERSION_FILE), `${version}\n`);
}

/** Also for a trial whose command was killed. */
export async function endTrial({ path }: Home): Promise<void> {
  await new Daemon(join(path, TRIAL, 'server')).stop();
  await rm(join(path, TRIAL), { recursive: true, force: true });
}

async function tryCopy(home: Home, backup: string, variables: Variables, program: string): Promise<void> {
  // Workers wait at the usual port, and must never get a task from the copy.
  const reserved = await listen((home.server.state() ?? USUAL_PORTS).port);
  try {
    await copyDatabase(backup, join(home.path, TRIAL));
    const trial = new Home(join(home.path, TRIAL));
    await trial.server.saveState({ program, port: 0, uiPort: 0 });
    // As in a real start, a port may be taken, or a network namespace may prove useless.
    for (let attempt = 0; attempt < 2; attempt++) {
      await launch(trial, variables, program);
      const state = await finishStart(trial);
      if (state) return await readAndWrite(addressOf(state));
    }
    throw failedToStart('it', trial.server);
  } finally {
    await endTrial(home).finally(() => reserved.close());
  }
}

/** A server can start on tables that it cannot use. */
async function readAndWrite(address: string): Promise<void> {
  const connection = Connection.lazy({ address, ...DIRECT });
  const { workflow, workflowService, options } = new Client({ connection });
  const { namespace } = options;
  const work = async (): Promise<void> => {
    const { executions } = await workflowService.listWorkflowExecutions({ namespace, pageSize: RUNS_READ });
    for (const { execution } of executions)
      await workflowService
        .getWorkflowExecutionHistory({ namespace, execution, maximumPageSize: 10 })
        .catch(unlessExpired);
    const started = await workflow.start(TRIAL, { taskQueue: TRIAL, workflowId: randomUUID() });
    await started.terminate();
  };
  await connection.withDeadline(Date.now() + START_TIMEOUT_MS, work).finally(() => connection.close());
}

/** The server deletes a run that is past its retention as soon as it starts. */
function unlessExpired(error: unknown): void {
  if (!isGrpcServiceError(error) || Number(error.code) !== NOT_FOUND) throw error;
}
