import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import getPort from 'get-port';
import which from 'which';
import { CLI, type Folder, until, type World } from '../support/world';

export const KEY = Buffer.alloc(32, 'made up').toString('base64');
export const OTHER_KEY = Buffer.alloc(32, 'another').toString('base64');

/** A program on the PATH, else from conda-forge by way of a cache. With neither, its tests are skipped. */
export function provide(program: string, condaPackage: string) {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tenuto-tests', condaPackage);
  const cached = join(folder, 'bin', program);
  const found = which.sync(program, { nothrow: true }) ?? [cached].find(existsSync);
  if (found) return found;
  const micromamba = which.sync('micromamba', { nothrow: true });
  if (!micromamba) {
    process.stderr.write(
      `SKIPPED: these tests need \`${program}\` on the PATH, or micromamba to install it.\n`,
    );
    return undefined;
  }
  const options = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];
  const { status, stderr } = spawnSync(micromamba, ['create', ...options, '--prefix', folder, condaPackage]);
  if (status !== 0) throw new Error(`could not install ${condaPackage}: ${stderr}`);
  return cached;
}

export const freePort = () => getPort({ host: '127.0.0.1' });

/** SeaweedFS, started as docker-compose.yml starts it, but on free ports of loopback. */
export async function startBucket(weed: string, root: string) {
  const folder = mkdtempSync(join(root, 's3-'));
  const ports: Record<string, number> = {};
  for (const part of ['master', 'volume', 'filer', 's3', 'admin'])
    for (const flag of [`${part}.port`, `${part}.port.grpc`]) ports[flag] = await freePort();
  const flags = [
    ...Object.entries(ports).map(([flag, port]) => `-${flag}=${port}`),
    ...['-ip=127.0.0.1', '-ip.bind=127.0.0.1', '-s3.port.iceberg=0', '-admin.ui=false', '-webdav=false'],
  ];
  const access = { id: 'made-up-id', secret: 'made-up-secret' };
  const child = spawn(weed, ['mini', `-dir=${folder}`, ...flags], {
    env: { HOME: folder, AWS_ACCESS_KEY_ID: access.id, AWS_SECRET_ACCESS_KEY: access.secret },
    stdio: 'ignore',
  });
  const server = `http://127.0.0.1:${ports['s3.port']}`;
  await until(async () => (await fetch(`${server}/healthz`).catch(() => undefined))?.ok);
  return {
    folder,
    env: {
      AWS_EC2_METADATA_DISABLED: 'true',
      TENUTO_S3_URL: `${server}/tenuto`,
      TENUTO_S3_ACCESS_KEY_ID: access.id,
      TENUTO_S3_SECRET_ACCESS_KEY: access.secret,
    },
    async stop() {
      child.kill('SIGKILL');
      await once(child, 'exit');
    },
  };
}

/** A project with a home of its own, as on another computer. */
export function machine(world: World, env: Folder['env'], files: Record<string, string> = {}) {
  const home = mkdtempSync(join(world.root, 'machine-'));
  return world.project(files).withEnv({ ...env, TENUTO_HOME: home });
}

/** `tenuto worker`, as a container or a service manager runs it. */
export async function startWorker(folder: Folder, wrapper: string[] = []) {
  const [program, ...args] = [...wrapper, process.execPath, CLI, 'worker'];
  const child = spawn(program, args, {
    cwd: folder.path,
    env: folder.env,
    detached: true,
  });
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (log += text));
  const ended = once(child, 'close').then(([code]) => code as number | null);
  const isAlive = () => child.exitCode === null && child.signalCode === null;
  const ready = await until(() => {
    if (!isAlive()) throw new Error(`the worker did not start: ${log}`);
    return /^.*"msg":"Ready".*\n/m.exec(log);
  });
  return {
    id: JSON.parse(ready[0]).id as string,
    child,
    ended,
    isAlive,
    log: () => log,
    async kill() {
      if (isAlive()) process.kill(-child.pid!, 'SIGKILL');
      await ended;
    },
  };
}

export function filesIn(folder: string) {
  mkdirSync(folder, { recursive: true });
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name)));
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

export function filesThatHold(text: string, paths: string[]) {
  return paths.filter((path) => readFileSync(path).includes(text));
}
