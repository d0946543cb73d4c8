import { findProgram } from '../../storage/find-program';
import { defaultRunner, whyUnavailable } from '../../project/runners';
import { findSandbox } from '../../project/sandbox';
import type { Workspace } from '../../project/workspace';
import { freeBytes, fullDisk, isFull, LOW_BYTES } from '../../storage/disk-space';
import type { Engine } from '../engine';
import { addressOf } from './server';
import { findTemporal } from '../../server/temporal-program';
import { workerName } from './worker';

export interface Finding {
  name: string;
  /** With a `warning`, some flows cannot run, or are less protected. With an `error`, none can. */
  status: 'ok' | 'warning' | 'error';
  detail: string;
}

type Verdict = Omit<Finding, 'name'>;

type Check = (engine: Engine, workspace: Workspace) => Verdict | Promise<Verdict>;

const ok = (detail: string): Verdict => ({ status: 'ok', detail });
const warning = (detail: string): Verdict => ({ status: 'warning', detail });

const CHECKS: Record<string, Check> = {
  node: () => ok(process.version),
  home: ({ home }) => ok(home.path),
  disk({ home }) {
    if (isFull(home.path))
      return { status: 'error', detail: `${fullDisk(home.path)}. Runs wait until there is room` };
    const bytes = freeBytes(home.path);
    return bytes < LOW_BYTES
      ? warning(`only ${Math.floor(bytes / 2 ** 20)} MB free`)
      : ok(`${(bytes / 2 ** 30).toFixed(1)} GB free`);
  },
  project: (_, { project }) => ok(project),
  settings: (_, { settings }) => ok(`model ${settings.model}, budget $${settings.budget} for each run`),
  bash(_, { variables }) {
    const bash = findProgram('bash', variables);
    return bash ? ok(bash) : { status: 'error', detail: 'not on the PATH, and commands need it' };
  },
  async temporal({ remote, home }, { variables }) {
    const program = await findTemporal(variables, remote ? undefined : home);
    if (program) return ok(`${program.path}, server ${program.version}`);
    return ok(remote ? 'not needed with a cluster' : 'not installed; the next start installs it');
  },
  async server(engine) {
    const { remote, home } = engine;
    const state = home.server.isAlive() ? home.server.state() : undefined;
    const address = remote?.address ?? (state && addressOf(state));
    if (!address) return ok('not running; the next command starts it');
    const { namespaceInfo } = await engine.call((client) =>
      client.workflowService.describeNamespace({ namespace: client.options.namespace }),
    );
    return ok(`${address}, namespace ${namespaceInfo?.name}`);
  },
  guard({ remote, home }) {
    if (remote) return ok("none; the cluster's own authentication applies");
    const { guard } = (home.server.isAlive() && home.server.state()) || {};
    if (!guard) return ok('starts with the server');
    if (guard.isolatedBy)
      return ok(`only you reach the server, in a network namespace made by ${guard.isolatedBy}`);
    const fix =
      process.platform === 'linux' ? '. To keep them out, allow user namespaces and run `tenuto down`' : '';
    return warning(
      `the server has no network namespace. Other users cannot start or answer a run, but can read or stop one${fix}`,
    );
  },
  async storage({ home }) {
    const [store] = home.blobs.stores;
    await store.list('clusters/');
    return ok(`${store.location}, ${home.cipher.isOn ? 'encrypted' : 'not encrypted'}`);
  },
  worker({ home, remote, taskQueue, onlySubmits }) {
    if (onlySubmits) return ok(`none here; runs go to the workers of ${taskQueue}`);
    const daemon = home.worker(workerName(taskQueue, remote));
    return ok(
      daemon.isAlive()
        ? `process ${daemon.pid()}, log ${daemon.file('log')}`
        : 'not running; the next run starts it',
    );
  },
  sandbox(_, workspace) {
    const { program, problem } = findSandbox(workspace);
    return program === undefined ? warning(problem) : ok(program);
  },
  agents({ onlySubmits }, workspace) {
    if (onlySubmits) return ok("run with the keys of the pool's workers");
    const runner = defaultRunner(workspace);
    const obstacle = whyUnavailable(runner, workspace);
    return obstacle ? warning(obstacle) : ok(`run by ${runner}`);
  },
};

export async function runDoctor(engine: Engine, workspace: Workspace): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    try {
      findings.push({ name, ...(await check(engine, workspace)) });
    } catch (error) {
      findings.push({ name, status: 'error', detail: (error as Error).message });
    }
  }
  return findings;
}
