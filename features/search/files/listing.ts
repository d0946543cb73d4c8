import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { rgPath } from '@vscode/ripgrep';
import { ancestorsOf, entryAt } from '../../../activities/sandbox/paths';
import { trustedVariables } from '../../../activities/sandbox/program';
import { TenutoError } from '../../../project/errors';
import { isMark } from '../../../project/locations';
import { Git } from '../../../storage/git/git';
import { Hidden, type Site } from './hidden';
import { hasMisreadRules, withoutIgnored } from './ignored';
import { RULE_NAMES, versionOfOutsideRules } from './outside-rules';
import { stampOf } from './source';
import { TreeWatch } from './tree-watch';

const TIMEOUT_MS = 120_000;
const NEVER =
  `.git .hg .svn .jj node_modules __pycache__ .venv *.min.js *.min.css *.js.map *.css.map *.svg *.pdf
  package-lock.json pnpm-lock.yaml yarn.lock bun.lock Cargo.lock poetry.lock uv.lock Gemfile.lock composer.lock go.sum
  *.pem *.key id_rsa id_dsa id_ecdsa id_ed25519`.split(/\s+/);

/** The files that may be indexed, each with its stamp. */
export type Stamps = Map<string, string>;

/** Lists the files of a folder that may be indexed. It goes by ripgrep, as the agents' `grep` does. */
export class Listing {
  private last?: { output: string; key: string; paths: string[]; needsGit: boolean };
  private known?: { stamps: Stamps; rules: string };
  private excludesFile?: string[];
  private readonly watch: TreeWatch;

  constructor(private readonly root: string) {
    this.watch = new TreeWatch(root, NEVER);
  }

  /** As they are now. `expected` are stamped while ripgrep runs. */
  async files(site: Site, expected: Iterable<string>): Promise<Stamps> {
    const { known } = this;
    // If this fails, the changes that the watch has told of are lost.
    this.known = undefined;
    const changed = this.watch.changedFiles();
    this.excludesFile ??= await excludesFileOf(site);
    const hidden = new Hidden(site);
    const rules = JSON.stringify([hidden.key, versionOfOutsideRules(site, this.excludesFile)]);
    const isSameList =
      changed &&
      known?.rules === rules &&
      [...changed].every((path) => this.keepsItsPlace(path, known.stamps));
    const stamps = isSameList
      ? this.restamped(known.stamps, changed)
      : await this.list(site, hidden, expected);
    this.known = { stamps, rules };
    return stamps;
  }

  /** Empty if it is gone, or too new to tell from its next change. */
  stampAt(path: string): string {
    const stats = entryAt(`${this.root}/${path}`);
    return stats ? stampOf(stats) : '';
  }

  close(): void {
    this.watch.close();
  }

  /** An editor that saves a file may make another for a moment. */
  private keepsItsPlace(path: string, stamps: Stamps): boolean {
    const entry = entryAt(`${this.root}/${path}`);
    const isAsListed = stamps.has(path) ? entry?.isFile() === true : entry === undefined;
    return isAsListed && !RULE_NAMES.includes(basename(path));
  }

  private restamped(stamps: Stamps, changed: Set<string>): Stamps {
    for (const [path, stamp] of stamps) if (!stamp || changed.has(path)) stamps.set(path, this.stampAt(path));
    return stamps;
  }

  private async list(site: Site, hidden: Hidden, expected: Iterable<string>): Promise<Stamps> {
    const early: Stamps = new Map();
    const paths = await this.paths(site, hidden, () => {
      for (const path of expected) early.set(path, this.stampAt(path));
    });
    return new Map(paths.map((path) => [path, early.get(path) ?? this.stampAt(path)]));
  }

  /** `meanwhile` runs while ripgrep does. */
  private async paths(site: Site, hidden: Hidden, meanwhile: () => void): Promise<string[]> {
    const { root, variables } = site;
    const isInRepository = [root, ...ancestorsOf(root)].some((folder) => isMark(join(folder, '.git')));
    const options = [
      ...[
        '--files',
        '--null',
        '--hidden',
        '--no-config',
        '--no-messages',
        '--no-ignore-messages',
        '--threads=1',
      ],
      ...(isInRepository ? [] : ['--no-require-git', '--no-ignore-parent']),
      ...(this.excludesFile ?? []).filter(existsSync).map((file) => `--ignore-file=${file}`),
      ...NEVER.map((name) => `--glob=!${name}`),
    ];
    const { HOME, XDG_CONFIG_HOME } = variables;
    const child = spawn(rgPath, options, {
      cwd: root,
      env: { HOME, XDG_CONFIG_HOME },
      stdio: ['ignore', 'pipe', 'ignore'],
      timeout: TIMEOUT_MS,
    });
    const [output] = await Promise.all([
      text(child.stdout),
      once(child, 'close'),
      Promise.resolve().then(meanwhile),
    ]);
    if (child.signalCode) throw new TenutoError(`the files of ${root} could not be listed in time`);
    if (this.last?.output !== output || this.last.key !== hidden.key) {
      const paths = output.split('\0').filter((path) => path && !hidden.has(path));
      this.last = { output, key: hidden.key, paths, needsGit: hasMisreadRules(root, paths) };
    }
    return this.last.needsGit ? withoutIgnored(site, this.last.paths) : this.last.paths;
  }
}

/** ripgrep finds this setting only in the user's main file of settings. */
async function excludesFileOf({ root, project, variables }: Site): Promise<string[]> {
  const git = new Git(project, trustedVariables({ context: { cwd: root, project }, variables }));
  // A folder can be searched with no git.
  const settings = await git.settings('^core\\.excludesfile$', '--path').catch(() => []);
  return settings.slice(-1).map(([, file]) => resolve(root, file));
}
