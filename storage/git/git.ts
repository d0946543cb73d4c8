import { type Exchange, NotStarted, type Output, outputOf } from '../spawn/output-of';

/** Nobody is there to satisfy a hook or a signing key, and nothing that git starts may outlive it. */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.ignoreStat=false',
  'core.quotePath=false',
  'commit.gpgSign=false',
  'log.showSignature=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'rerere.enabled=false',
  'submodule.recurse=false',
  'fetch.recurseSubmodules=false',
].flatMap((setting) => ['-c', setting]);

/** A run that a hook started has these, and they would point git at that hook's checkout. */
const PLACES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

const DIFF_CHARS = 200_000;

/** Git's own words say what is wrong, so they stand in for the stack. */
export class GitError extends Error {
  override stack = this.message;
  /** Where git ran, if the error is its own. */
  folder?: string;
}

export interface Change {
  path: string;
  isUntracked: boolean;
}

interface Call extends Exchange {
  /** Leaves out Tenuto's own settings, to learn what the user's git would do. Only for commands that start nothing. */
  asConfigured?: boolean;
}

/** The git program, in one folder. */
export class Git {
  private readonly env: Record<string, string>;

  /** Git inherits `locks`, so they are held until it ends even if this process dies first. */
  constructor(
    readonly cwd: string,
    env: Record<string, string>,
    private readonly locks: number[] = [],
    private readonly flags: string[] = [],
  ) {
    const kept = Object.entries(env).filter(([name]) => !PLACES.test(name));
    this.env = { ...Object.fromEntries(kept), GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' };
  }

  at(cwd: string): Git {
    return new Git(cwd, this.env, this.locks);
  }

  /** For the commits and refs of a git folder, whether or not it has a checkout. */
  inGitFolder(folder: string): Git {
    return new Git(folder, this.env, this.locks, ['--git-dir=.', '--work-tree=.']);
  }

  holding(lock: number): Git {
    return new Git(this.cwd, this.env, [...this.locks, lock], this.flags);
  }

  /** Each is `key=value`. */
  with(...settings: string[]): Git {
    return new Git(this.cwd, this.env, this.locks, [
      ...this.flags,
      ...settings.flatMap((one) => ['-c', one]),
    ]);
  }

  async run(args: string[], call: Call = {}): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(args, call);
    if (code === 0) return stdout.replace(/\n$/, '');
    const error = new GitError(`git ${args[0]} failed: ${(stderr || stdout).trim()}`);
    error.folder = this.cwd;
    throw error;
  }

  /** For a command with `-z`. */
  async list(...args: string[]): Promise<string[]> {
    return (await this.run(args)).split('\0').filter(Boolean);
  }

  async lines(...args: string[]): Promise<string[]> {
    return (await this.run(args)).split('\n').filter(Boolean);
  }

  async attempt(args: string[], call: Call = {}): Promise<Output> {
    const { cwd, env, locks: fds } = this;
    const all = [...(call.asConfigured ? [] : SETTINGS), ...this.flags, ...args];
    const output = await outputOf('git', { args: all, cwd, env, fds }, call).catch((error: unknown) => {
      throw error instanceof NotStarted
        ? new GitError(`git cannot be started in ${cwd}. Is it installed? (${error.message})`)
        : error;
    });
    // Git dies when its output is cut.
    return output.stdout.length >= (call.limit ?? Infinity) ? { ...output, code: 0 } : output;
  }

  /** The commit that a name stands for, if any. */
  async resolve(name: string): Promise<string | undefined> {
    const { stdout } = await this.attempt([
      'rev-parse',
      '--verify',
      '--quiet',
      '--end-of-options',
      `${name}^{commit}`,
    ]);
    return stdout.trim() || undefined;
  }

  tipOf(branch: string): Promise<string | undefined> {
    return this.resolve(`refs/heads/${branch}`);
  }

  head(): Promise<string> {
    return this.run(['rev-parse', 'HEAD']);
  }

  /** Absent when HEAD is detached. */
  async branch(): Promise<string | undefined> {
    return (await this.run(['branch', '--show-current'])) || undefined;
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return (
      commit === ancestor ||
      (await this.attempt(['merge-base', '--is-ancestor', ancestor, commit])).code === 0
    );
  }

  /** Whether a branch, a remote's branch, a tag or HEAD leads to a commit. */
  async reaches(commit: string, { byHead = true } = {}): Promise<boolean> {
    const tips = ['--branches', '--remotes', '--tags', ...(byHead ? ['HEAD'] : [])];
    const { code, stdout } = await this.attempt([
      'rev-list',
      '--max-count=1',
      commit,
      '--not',
      ...tips,
      '--',
    ]);
    return code === 0 && stdout === '';
  }

  /** Copies commits or refs from a repository on this machine. */
  async fetchLocal(folder: string, ...wanted: string[]): Promise<void> {
    // Only version 2 hands out a commit that no ref names.
    const git = this.with('protocol.file.allow=always', 'protocol.version=2');
    await git.run(['fetch', '--quiet', '--no-tags', '--update-shallow', '--', folder, ...wanted]);
  }

  /** The settings whose keys match, as `[key, value]`. `where` are options such as `--local`. */
  async settings(keys: string, ...where: string[]): Promise<[string, string][]> {
    const { stdout } = await this.attempt(['config', ...where, '-z', '--get-regexp', keys]);
    return [...stdout.matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g)].map(([, key = '', value = 'true']) => [
      key,
      value,
    ]);
  }

  /** What is not committed, from the repository's root. By default an untracked folder is one entry. */
  async changes(options = ['--untracked-files=normal']): Promise<Change[]> {
    const entries = await this.list('status', '--porcelain', '-z', '--no-renames', ...options);
    return entries.map((entry) => ({ path: entry.slice(3), isUntracked: entry.startsWith('??') }));
  }

  /** It starts with the list of files, so that a reader knows what a cut has taken. With one commit, up to the working tree. */
  async diff(...commits: string[]): Promise<string> {
    const plain = ['--no-ext-diff', '--no-textconv', '--no-color'];
    const submodules = ['--submodule=diff', '--ignore-submodules=untracked'];
    const diff = await this.run(
      ['diff', ...plain, ...submodules, '--stat=200', '--patch', ...commits, '--'],
      {
        limit: DIFF_CHARS,
      },
    );
    if (diff.length < DIFF_CHARS - 1) return diff;
    // Half a line could hold half a secret, which would not be recognised and hidden.
    const whole = diff.slice(0, diff.lastIndexOf('\n') + 1);
    return `${whole}(The diff is cut here. Read the other files in the working folder.)`;
  }

  /** With their tips. `prefix` ends in a slash. */
  async branchesUnder(prefix: string): Promise<Map<string, string>> {
    const listed = await this.run([
      'for-each-ref',
      '--format=%(refname:lstrip=2) %(objectname)',
      `refs/heads/${prefix}`,
    ]);
    return new Map(
      listed
        .split('\n')
        .filter(Boolean)
        .map((line) => line.split(' ') as [string, string]),
    );
  }

  /** The folder in which a branch is checked out. */
  async checkoutOf(branch: string): Promise<string | undefined> {
    const listed = await this.run([
      'for-each-ref',
      '--format=%(refname)%00%(worktreepath)',
      `refs/heads/${branch}`,
    ]);
    const [name, path] = listed.split('\0');
    return name === `refs/heads/${branch}` ? path || undefined : undefined;
  }

  /** The commits in `range` that have a trailer called `key`, newest first. */
  async trailers(key: string, range: string): Promise<{ commit: string; value: string }[]> {
    const format = `--format=%H %(trailers:key=${key},valueonly,separator=%x20)`;
    const entries = await this.list('log', '-z', format, `--grep=^${key}: `, range, '--');
    return entries.map((entry) => ({
      commit: entry.split(' ', 1).join(),
      value: entry.replace(/^\w+ /, ''),
    }));
  }

  /** Runs a command that makes a commit, also for someone who has never told git their name. */
  async asAuthor(args: string[], call?: Call): Promise<string> {
    const isKnown = (await this.attempt(['var', 'GIT_COMMITTER_IDENT'])).code === 0;
    const [name, email] = ['Tenuto', 'tenuto@localhost'];
    const identity = {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: this.env.GIT_COMMITTER_NAME || name,
      GIT_COMMITTER_EMAIL: email,
    };
    return (isKnown ? this : new Git(this.cwd, { ...this.env, ...identity }, this.locks, this.flags)).run(
      args,
      call,
    );
  }
}
