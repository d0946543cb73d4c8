import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Variables } from '../../project/variables';
import { Git } from '../../storage/git/git';
import { absolute, ancestorsOf, entryAt, realPath } from './paths';

/** Where the git repository around a working folder keeps what. */
export interface Repository {
  root: string;
  /** This worktree's own part of `.git`, and the part that all worktrees share. */
  folders: string[];
  hooks: string;
  /** What else decides which programs git runs, and the remotes that are folders on this machine. */
  controls: string[];
  /** The files among those that its settings include. */
  includes?: string[];
  pushUrls: string[];
  ignoreFile?: string;
  attributesFile?: string;
}

export async function findRepository(
  cwd: string,
  home: string,
  env: Variables,
): Promise<Repository | undefined> {
  if (![cwd, ...ancestorsOf(cwd)].some((folder) => entryAt(join(folder, '.git')))) return undefined;
  const git = (...args: string[]): Promise<string> => new Git(cwd, env).run(args, { asConfigured: true });
  const places = ['--show-toplevel', '--git-dir', '--git-common-dir', '--git-path', 'hooks'];
  // It fails outside a repository, and where there is no git.
  const found = await git('rev-parse', ...places).catch(() => '');
  const [root, own, shared, hooks] = found
    .split('\n')
    .filter(Boolean)
    .map((path) => resolve(cwd, path));
  if (!root || !own || !shared || !hooks) return undefined;

  const settings = parseSettings(await git('config', '--list', '--show-origin', '--null'));
  const valuesOf = (key: RegExp): string[] =>
    settings.filter((one) => key.test(one.key)).map((one) => one.value);
  const pathOf = (value: string, from = root): string => absolute(value, from, home);
  const localRemotes = valuesOf(/^remote\..*\.(push)?url$/)
    .map((url) => (url.startsWith('file:///') ? fileURLToPath(url) : url))
    .filter((url) => !/^[^/]*:/.test(url) && url !== '.');
  const included = settings
    .filter(({ key }) => /^include(if\..*)?\.path$/.test(key))
    .map(({ file, value }) => pathOf(value, resolve(root, file, '..')));
  return {
    root,
    folders: [own, shared].map((folder) => realPath(folder)),
    hooks,
    controls: [
      ...['config', 'hooks', 'modules', 'worktrees', 'tenuto'].map((name) => join(shared, name)),
      ...[own, shared].flatMap((folder) =>
        ['commondir', 'gitdir', 'config.worktree', 'modules'].map((name) => join(folder, name)),
      ),
      ...(own === join(root, '.git') ? [] : [join(root, '.git')]),
      join(root, '.husky'),
      ...included,
      ...localRemotes.map((url) => pathOf(url)),
    ],
    includes: included,
    pushUrls: valuesOf(/^remote\..*\.pushurl$/),
    ignoreFile: valuesOf(/^core\.excludesfile$/)
      .map((value) => pathOf(value))
      .at(-1),
    attributesFile: valuesOf(/^core\.attributesfile$/)
      .map((value) => pathOf(value))
      .at(-1),
  };
}

function parseSettings(listing: string): { file: string; key: string; value: string }[] {
  return [...listing.matchAll(/(?:file:)?([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g)].map(
    ([, file = '', key = '', value = '']) => ({ file, key, value }),
  );
}
