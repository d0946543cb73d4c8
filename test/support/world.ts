import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type StartOptions, Tenuto } from '../../index';
import { type ModelService, type ModelServiceOptions, startModelService } from './model-service';

export const REPOSITORY = join(__dirname, '..', '..');
export const CLI = join(REPOSITORY, 'dist', 'cli', 'main.js');

type Env = Record<string, string | undefined>;

/** Waits for a condition, and returns what it gave. */
export async function until<T>(look: () => T | Promise<T>, ms = 60_000): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + ms; Date.now() < deadline; await sleep(25)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`never came true: ${look}`);
}

/** A promise that the test settles, to hold a reply back until then. */
export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

export function isRunning(pid: number | string) {
  try {
    process.kill(Number(pid), 0);
    // A process that has ended but was not yet collected still takes signals.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** A folder to work in, with the variables of the shell that is open there. */
export class Folder {
  constructor(
    private readonly world: World,
    readonly path: string,
    readonly env: Env,
  ) {}

  write(files: Record<string, string | Buffer>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), content);
    }
    return this;
  }

  /** Empty if the file is not there. */
  read(name: string) {
    return this.has(name) ? readFileSync(join(this.path, name), 'utf8') : '';
  }

  has(name: string) {
    return existsSync(join(this.path, name));
  }

  within(name: string) {
    return new Folder(this.world, join(this.path, name), this.env);
  }

  withEnv(env: Env) {
    return new Folder(this.world, this.path, { ...this.env, ...env });
  }

  spawn(program: string, args: string[], input = '') {
    const child = spawn(program, args, { cwd: this.path, env: this.env });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    child.stdin.on('error', () => undefined).end(input);
    const ended = once(child, 'close').then(([code]) => ({ code: code as number, ...output }));
    this.world.afterTest(() => child.kill('SIGKILL'));
    return { child, output, ended };
  }

  /** The built CLI. */
  tenuto(...args: string[]) {
    return this.spawn(process.execPath, [CLI, ...args]).ended;
  }

  async json(...args: string[]) {
    return JSON.parse((await this.tenuto(...args, '--json')).stdout);
  }

  /** Starts `tenuto ui`, and gives its address. */
  async dashboard(cli = CLI) {
    const { output } = this.spawn(process.execPath, [cli, 'ui', '--port', '0', '--json']);
    await until(() => output.stdout.endsWith('}\n'));
    return new URL(JSON.parse(output.stdout).url);
  }

  /** The real `temporal` program, aimed at this world's server. */
  async temporal(...args: string[]) {
    const { address } = await this.client().services.up();
    return this.spawn('temporal', [...args, '--address', address]).ended;
  }

  client() {
    const client = new Tenuto({ cwd: this.path, env: this.env });
    this.world.afterTest(() => client.close());
    return client;
  }

  start(text: string, options?: StartOptions) {
    return this.client().start({ text }, options);
  }

  async run(text: string, options?: StartOptions) {
    return (await this.start(text, options)).result();
  }

  /** The events of a run, or of one of its agents, as `temporal workflow show` gives them. */
  async history(workflowId: string) {
    return JSON.parse((await this.temporal('workflow', 'show', '-w', workflowId, '-o', 'json')).stdout)
      .events;
  }
}

/** An empty HOME with a Temporal server of its own, a project, and a stand-in for the model. */
export class World {
  root!: string;
  model!: ModelService;
  private cleanups: (() => unknown)[] = [];

  async open(options?: ModelServiceOptions) {
    this.root = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'world-'));
    for (const folder of ['home', 'project/.tenuto']) mkdirSync(join(this.root, folder), { recursive: true });
    this.model = await startModelService(undefined, options);
  }

  reset() {
    this.model.script = () => 'Done.';
    this.model.requests.length = 0;
  }

  async close() {
    await this.model.close();
    await this.folder().client().services.down();
    await this.cleanUp();
  }

  get home() {
    return join(this.root, 'home');
  }

  get tenutoHome() {
    return join(this.home, '.tenuto');
  }

  blobBytes() {
    const folder = join(this.tenutoHome, 'blobs');
    const all = readdirSync(folder, { recursive: true }).map((name) =>
      statSync(join(folder, name as string)),
    );
    return all.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
  }

  get env(): Env {
    return {
      PATH: join(process.env.TENUTO_TEST_ROOT!, 'bin'),
      HOME: this.home,
      TENUTO_NOTIFY_DESKTOP: 'off',
      TENUTO_SEARCH_MODEL: 'off',
      LANG: 'C.UTF-8',
      ANTHROPIC_API_KEY: this.model.key,
      ANTHROPIC_BASE_URL: this.model.url,
    };
  }

  /** A new folder in the shared project. It shares that project's worker, so it costs nothing to set up. */
  folder(files: Record<string, string | Buffer> = {}) {
    return new Folder(this, mkdtempSync(join(this.root, 'project', 'folder-')), this.env).write(files);
  }

  /** A new project, with a worker of its own. */
  project(files: Record<string, string | Buffer> = {}) {
    const path = mkdtempSync(join(this.root, 'project-'));
    mkdirSync(join(path, '.tenuto'));
    return new Folder(this, path, this.env).write(files);
  }

  afterTest(cleanup: () => unknown) {
    this.cleanups.push(cleanup);
  }

  async cleanUp() {
    for (const cleanup of this.cleanups.splice(0)) await cleanup();
  }
}

/** Gives a test file a world. The model's script and its log of requests start afresh for each test. */
export function useWorld(options?: ModelServiceOptions) {
  const world = new World();
  beforeAll(() => world.open(options));
  beforeEach(() => world.reset());
  afterEach(() => world.cleanUp());
  afterAll(() => world.close());
  return world;
}
