import { relative, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { readText } from '../../storage/files';
import { allowLine } from './allow-line';
import type { Confinement } from './confinement';
import { readEvents } from './network/events';
import { localPorts } from './network/hosts';
import { absolute, ancestorsOf, entryAt, isWithin } from './paths';
import { type Policy, userHome } from './policy';
import { accessTo } from './rules';

const MOST_OF_A_KIND = 3;
const READ_ONLY =
  process.platform === 'darwin' ? /EPERM|operation not permitted/i : /EROFS|read-only file system/i;
/** What renaming a file over a guarded one gives. */
const BUSY = /EBUSY|resource busy/i;
const REFUSED = /ECONNREFUSED|connection( to \S+)? refused|(could not|couldn't|can't|failed to) connect/i;
const NO_LOOKUP = /EAI_AGAIN|temporary failure in name resolution|UnknownHostException/i;
const NO_TOKEN = /npm (error|ERR!) code E401|ERR_PNPM_FETCH_401|ERR_PNPM_[^]*\(401\s+Unauthorized\)/;
/** The JVM starts by repeating its options. */
const NOISE = /^Picked up /;
/** What is installed there runs outside the sandbox too, so opening it is no advice to give. */
const TOOLCHAINS = /\/(uv\/python|\.rustup|\.pyenv|\.nvm|\.sdkman)(\/|$)/;
const PATH = /(?<![\w:/.~-])(?:\.\.?|\.git|\.husky)?\/[^\s'"`‘’“”:,;()[\]]+/g;
const PORT = /(?:localhost|127\.0\.0\.1|::1\]?)\D{1,20}?(\d{2,5})\b/g;

/** Why the sandbox may have made a command fail, going by its proxy and by the end of its output. */
export function explainFailure(confinement: Confinement, policy: Policy, output: string): string[] {
  const lines = stripVTControlCharacters(output)
    .split('\n')
    .filter((line) => !NOISE.test(line));
  const refusals = readEvents(confinement.network.log).flatMap((event) =>
    event.type === 'refused' ? event.reason : [],
  );
  const kinds = [
    refusals,
    refusals.length > 0 ? [] : networkAdvice(output),
    closedPorts(confinement, lines),
    readOnlyPaths(confinement, policy, lines),
    hiddenPaths(confinement, policy, lines.join('\n')),
  ];
  return kinds.flatMap((reasons) => [...new Set(reasons)].slice(0, MOST_OF_A_KIND));
}

function networkAdvice(output: string): string[] {
  if (NO_TOKEN.test(output))
    return [
      "The sandbox adds a registry's token only if ~/.npmrc has it. To allow it, add this there: //HOST/:_authToken=${NAME_OF_VARIABLE}",
    ];
  return NO_LOOKUP.test(output)
    ? [
        'The sandbox reaches other machines only through the proxy in $HTTPS_PROXY, which this program did not use.',
      ]
    : [];
}

/** For each line that states the `cause`, what `find` finds in it, or else in the nearest line before it. */
function namedNear<T>(lines: string[], cause: RegExp, reach: number, find: (line: string) => T[]): T[] {
  return lines.flatMap((line, index) => {
    if (!cause.test(line)) return [];
    const near = lines.slice(Math.max(0, index - reach), index + 1);
    return near.map(find).findLast((found) => found.length > 0) ?? [];
  });
}

function closedPorts({ network }: Confinement, lines: string[]): string[] {
  const named = namedNear(lines, REFUSED, 6, (line) =>
    [...line.matchAll(PORT)].map(([, port]) => Number(port)),
  );
  return named
    .filter(
      (port) => !localPorts(network).includes(port) && !network.own.ports.includes(port) && mayListen(port),
    )
    .map(
      (port) =>
        `The sandbox does not let agents reach port ${port} of this machine. ${allowLine('ports', port)}`,
    );
}

/** Where nothing listens, the command would have failed anyway. Only Linux tells. */
function mayListen(port: number): boolean {
  if (process.platform !== 'linux') return true;
  const listening = new RegExp(`:${port.toString(16).padStart(4, '0')} 0+:0000 0A `, 'i');
  return ['tcp', 'tcp6'].some((table) => listening.test(readText(`/proc/net/${table}`) ?? ''));
}

function readOnlyPaths({ rules, cwd }: Confinement, policy: Policy, lines: string[]): string[] {
  if (policy.site.readOnly) return [];
  const pathsNear = (cause: RegExp): string[] =>
    namedNear(lines, cause, 3, (line) => line.match(PATH)?.slice(-1) ?? []).map((path) => resolve(cwd, path));
  const guarded = pathsNear(BUSY).filter((path) => rules.some((rule) => rule.path === path));
  return [...pathsNear(READ_ONLY), ...guarded]
    .filter((path) => accessTo(path, rules) === 'read')
    .map((path) => {
      if (policy.site.limits?.accessTo(path) === 'read')
        return `A permission rule keeps agents from changing ${path}.`;
      if (
        policy.roots.some((root) => isWithin(path, root)) ||
        policy.controls.some((one) => isWithin(path, one))
      )
        return `The sandbox keeps agents from changing ${path}, since it controls git, Tenuto or its agents.`;
      if (TOOLCHAINS.test(path) || isWithin(path, policy.site.tenutoHome))
        return `The sandbox keeps agents from changing ${path}. Install what is missing outside the sandbox.`;
      // The whole home is seldom what is meant.
      const [parent = path] = ancestorsOf(path);
      const folder =
        entryAt(path)?.isDirectory() || isWithin(userHome(policy.site.variables), parent) ? path : parent;
      return `The sandbox does not let agents write ${path}. ${allowLine('write', shown(folder, policy))}`;
    });
}

function hiddenPaths({ rules, mounts = [], cwd }: Confinement, policy: Policy, output: string): string[] {
  const words = new Set(output.match(/[^\s'"`‘’“”:,;()[\]=]+/g));
  const named = [...words].map((word) => absolute(word, cwd, userHome(policy.site.variables)));
  // A package manager's settings are shown, and their tokens are added outside.
  return named
    .filter((path) => !mounts.some(({ to }) => to === path))
    .filter(
      (path) => accessTo(path, rules) === 'none' && !isWithin(path, policy.site.tenutoHome) && entryAt(path),
    )
    .map(
      (path) =>
        `The sandbox hides ${path}, since it may hold secrets. ${allowLine('read', shown(path, policy))}`,
    );
}

/** As the settings take it. A file of a worktree goes by its place in the project. */
function shown(path: string, { site }: Policy): string {
  const home = userHome(site.variables);
  if (isWithin(path, site.project)) return relative(site.project, path);
  return isWithin(path, home) ? `~/${relative(home, path)}` : path;
}
