import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { rgPath } from '@vscode/ripgrep';
import { ancestorsOf } from '../../../activities/sandbox/paths';
import { trustedVariables } from '../../../activities/sandbox/program';
import { TenutoError } from '../../../project/errors';
import { isMark } from '../../../project/locations';
import { Git } from '../../../storage/git/git';
import { Hidden, type Site } from './hidden';
import { hasMisreadRules, withoutIgnored } from './ignored';

const TIMEOUT_MS = 120_000;
const NEVER = `.git .hg .svn .jj node_modules __pycache__ .venv *.min.js *.min.css *.js.map *.css.map *.svg *.pdf
  package-lock.json pnpm-lock.yaml yarn.lock bun.lock Cargo.lock poetry.lock uv.lock Gemfile.lock composer.lock go.sum
  *.pem *.key id_rsa id_dsa id_ecdsa id_ed25519`;

/** Lists the files of a folder that may be indexed. It goes by ripgrep, as the agents' `grep` does. */
export class Listing {
  private last?: { output: string; key: string; paths: string[]; needsGit: boolean };
  private excludesFile?: string[];

  /** `meanwhile` runs while ripgrep does. */
  async paths(site: Site, meanwhile: () => void): Promise<string[]> {
    const { root, variables } = site;
    const isInRepository = [root, ...ancestorsOf(root)].some((folder) => isMark(join(folder, '.git')));
    this.excludesFile ??= await excludesFileOf(site);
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
      ...this.excludesFile.filter(existsSync).map((file) => `--ignore-file=${file}`),
      ...NEVER.split(/\s+/).map((name) => `--glob=!${name}`),
    ];
    const { HOME, XDG_CONFIG_HOME } = variables;
    const child = spawn(rgPath, options, {
      cwd: root,
      env: { HOME, XDG_CONFIG_HOME },
      stdio: ['ignore', 'pipe', 'ignore'],
      timeout: TIMEOUT_MS,
    });
    const [output, , hidden] = await Promise.all([
      text(child.stdout),
      once(child, 'close'),
      Promise.resolve().then(() => (meanwhile(), new Hidden(site))),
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
