import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Context } from '@temporalio/activity';
import { mergeWorktree, openWorktree } from '../../activities/git/worktrees';
import type { Checkout } from '../../dsl/compiled-flow';
import { WORKER_FEATURES } from '../../features/worker';
import type { StepContext } from '../../protocol/step';
import { Git } from '../../storage/git/git';
import { Home } from '../../storage/home';

// Calls activities as a worker does, with real git and real jobs, and no server.

let attempt = new AbortController();

export function outsideTemporal() {
  beforeAll(() => {
    const context = () => ({ cancellationSignal: attempt.signal, heartbeat() {}, info: { attempt: 1 } });
    jest.spyOn(Context, 'current').mockImplementation(context as unknown as () => Context);
  });
}

/** Has the activities that are running stop watching their jobs, as when a worker shuts down. */
export function detach() {
  attempt.abort();
  attempt = new AbortController();
}

/**
 * Runs `work` until git has finished its `count`th command that `matches`, and there it stops for good, as if the
 * worker had died. Returns false if `work` ended first.
 */
export async function cutShort(count: number, matches: RegExp, work: () => Promise<unknown>) {
  const { attempt: real } = Git.prototype;
  let left = count;
  const spy = jest.spyOn(Git.prototype, 'attempt').mockImplementation(async function (this: Git, args, call) {
    // What cleans up after an error must not run either.
    if (left <= 0) throw new Error('dead');
    const result = await real.call(this, args, call);
    if (matches.test(args.join(' ')) && --left === 0) throw new Error('dead');
    return result;
  });
  await work()
    .catch((error: Error) => {
      if (left > 0) throw error;
    })
    .finally(() => spy.mockRestore());
  return left <= 0;
}

/** A project on the branch `trunk`, in a home of its own. */
export class Bench {
  readonly root = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'bench-'));
  readonly project = join(this.root, 'project');
  readonly env = {
    PATH: join(process.env.TENUTO_TEST_ROOT!, 'bin'),
    HOME: this.root,
    LANG: 'C.UTF-8',
    ROOT: this.root,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  readonly host = {
    home: new Home(join(this.root, '.tenuto')),
    project: this.project,
    name: 'bench',
    features: WORKER_FEATURES,
  };
  dotenv: Record<string, string> = {};

  constructor(script = '') {
    const settings = '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = trunk\n';
    writeFileSync(join(this.root, '.gitconfig'), settings);
    for (const folder of [this.project, join(this.root, 'shared')]) mkdirSync(folder);
    // Commands in the sandbox leave their traces there.
    writeFileSync(join(this.host.home.path, 'config.yaml'), 'allow: { write: [~/shared] }');
    this.sh(`git init -q; echo shop > README.md; ${script}\ngit add -A; git commit -qm Begin`);
  }

  sh(script: string, cwd = this.project) {
    return execFileSync('bash', ['-ec', script], {
      cwd,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  }

  read(path: string) {
    const file = join(this.project, path);
    return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  }

  write(path: string, text: string) {
    mkdirSync(dirname(join(this.project, path)), { recursive: true });
    writeFileSync(join(this.project, path), text);
  }

  /** That of a new step. */
  async context(checkout?: Checkout): Promise<StepContext> {
    const owner = { run: 'run', worker: 'bench', savedAt: Date.now() };
    await this.host.home.environments.save('bench', {
      shell: this.env,
      dotenv: this.dotenv,
      givenByName: true,
      owner,
    });
    const { project } = this;
    const spool = `run/${randomUUID().slice(-12)}`;
    return {
      run: 'run',
      project,
      cwd: checkout?.cwd ?? project,
      environment: 'bench',
      secrets: [],
      spool,
      checkout,
    };
  }

  async open(
    options: { branch?: string; from?: string; setup?: string; key?: string } = {},
    within?: Checkout,
  ) {
    return openWorktree(this.host, { context: await this.context(within), key: randomUUID(), ...options });
  }

  /** As a resumed run does. */
  comeBack({ branch, from, setup }: Checkout) {
    return this.open({ branch, from, setup, key: '' });
  }

  async merge(checkout: Checkout) {
    return mergeWorktree(this.host, await this.context(checkout));
  }

  /** A whole block whose body is a script. */
  async block(script: string, options?: Parameters<Bench['open']>[0]) {
    const checkout = await this.open(options);
    this.sh(script, checkout.cwd);
    await this.merge(checkout);
    return checkout;
  }
}

/** Adds the submodule `lib`, which has the submodule `inner`. Their remotes are in the bench's root. */
export const SUBMODULES = `
  add() { git -c protocol.file.allow=always submodule -q add "$ROOT/$1" $1; }
  (git init -q $ROOT/inner; cd $ROOT/inner; echo deep > deep.txt; git add -A; git commit -qm Inner)
  (git init -q $ROOT/lib; cd $ROOT/lib; seq 9 > code.txt; add inner; git add -A; git commit -qm Lib)
  add lib
  git -c protocol.file.allow=always submodule -q update --init --recursive`;
