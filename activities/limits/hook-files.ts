import { dirname, join, relative, resolve, sep } from 'node:path';
import type { Hook } from '../../dsl/compiled-flow';
import type { Places } from '../../project/limits/places';
import { namesIn } from '../../storage/files';
import { entryAt, isWithin, realPath } from '../sandbox/paths';
import { type Rule, rulesFor } from '../sandbox/rules';
import { isEnvFile } from '../sandbox/secrets';
import { Script } from './shell';

/** The entries of Claude Code's folder that hold scripts. */
export const USER_SCRIPTS = /^(hooks|scripts|bin|.*\.(sh|py|[cm]?js|ts))$/;
const SCRIPT_ENDING = /\.((ba|z)?sh|py|[cm]?[jt]s|rb|pl|php|jq|awk)$/;
const EXECUTABLE = 0o111;
const FIRST_VARIABLE =
  /^(?:~|\$(\w+)|\$\{(\w+)(?::-[^}]*)?\}|\$\((pwd|git rev-parse --show-toplevel)\))(?=\/)/;

/** Where it runs: the folder in which its author would have started Claude Code. */
export function hookFolder({ folder }: Hook, places: Places): string {
  return places.copy(folder ?? places.project);
}

export function isScript(path: string): boolean {
  const entry = entryAt(realPath(path));
  return entry?.isFile() === true && (SCRIPT_ENDING.test(path) || (entry.mode & EXECUTABLE) !== 0);
}

/** The files that its command names, as paths of the user's checkout. */
export function filesNamedBy({ handler, folder }: Hook, places: Places): string[] {
  const { command = '', args } = handler;
  const script = new Script(args ? '' : command);
  const words = args
    ? [command, ...args]
    : [...script.written.flat(), ...script.commands.flat(), ...script.inputs];
  const project = folder ?? places.project;
  const values = new Map([
    ['HOME', places.home],
    ['CLAUDE_CONFIG_DIR', places.config],
    ['git rev-parse --show-toplevel', places.checkout],
    ...['CLAUDE_PROJECT_DIR', 'PWD', 'pwd'].map((name) => [name, project] as const),
  ]);
  const expanded = (word: string): string =>
    word.replace(
      FIRST_VARIABLE,
      (written, plain?: string, braced?: string, run?: string) =>
        values.get(plain ?? braced ?? run ?? 'HOME') ?? written,
    );
  const paths = [...new Set(words.map((word) => resolve(project, expanded(word))))];
  return paths.filter((path) => entryAt(realPath(path))?.isFile() && !isEnvFile(path));
}

/**
 * What a `Read` rule must not hide from this hook. A hidden file reads as empty, and an empty script passes every call.
 * `isShared` says that the agent's own commands run in the same sandbox, so it gets only what is plainly the hook's.
 */
export function neededBy(hook: Hook, places: Places, isShared: boolean): string[] {
  const settings = places.folders.map((folder) => join(folder, '.claude'));
  const isInSettings = (path: string): boolean => settings.some((one) => path !== one && isWithin(path, one));
  const named = filesNamedBy(hook, places);
  const scripts = named.filter(isScript);
  // A script loads what lies beside it.
  const folders = scripts
    .map((path) => dirname(path))
    .filter((folder) => !places.folders.some((one) => isWithin(one, folder)));
  const paths = isShared
    ? [...scripts, ...folders.filter(isInSettings)]
    : [...named, ...folders, ...settings];
  // Elsewhere in the project an agent can make a link, and must not choose by that what is opened.
  const isFixed = (path: string): boolean => isInSettings(path) || !isWithin(path, places.checkout);
  return paths
    .flatMap((path) => (isFixed(path) ? realPath(path) : path))
    .flatMap((path) => [path, places.copy(path)])
    .filter((path) => realPath(path) === path);
}

/**
 * The sandbox hides Claude Code's folder. The user's own hooks get the usual scripts there, and the subfolder of any that
 * they name. Others get only a usual script that they name.
 */
export function userScripts(hook: Hook, places: Places): Rule[] {
  const { config } = places;
  const isUsual = (path: string): boolean => USER_SCRIPTS.test(relative(config, path).split(sep)[0] ?? '');
  const named = filesNamedBy(hook, places)
    .filter(isScript)
    .map((path) => realPath(path));
  const paths =
    hook.folder === undefined
      ? [
          ...namesIn(config)
            .map((name) => join(config, name))
            .filter(isUsual),
          ...named.map((path) => (dirname(path) === config ? path : dirname(path))),
        ]
      : named.filter(isUsual);
  return rulesFor(
    'read',
    paths.filter((path) => isWithin(path, config) && realPath(path) === path),
  );
}
