import { relative, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { readText } from '../../storage/files';
import { allowLine } from './allow-line';
import type { Confinement } from './confinement';
import { readEvents } from './network/events';
import { localPorts } from './network/hosts';
import { ancestorsOf, entryAt, isWithin } from './paths';
import { type Policy, userHome } from './policy';
import { accessTo } from './rules';

const MOST_OF_A_KIND = 3;
const READ_ONLY = /EROFS|read-only file system|operation not permitted/i;
const REFUSED = /ECONNREFUSED|connection refused|(could not|couldn't|can't|failed to) connect/i;
const PATH = /(?<![\w:/.~-])(?:\.\.?)?\/[^\s'"`‘’“”:,;()[\]]+/g;
const PORT = /(?:localhost|127\.0\.0\.1|::1\]?)\D{1,20}?(\d{2,5})\b/g;

/** Why the sandbox may have made a command fail, going by its proxy and by the end of its output. */
export function explainFailure(confinement: Confinement, policy: Policy, output: string): string[] {
  const lines = stripVTControlCharacters(output).split('\n');
  const kinds = [
    readEvents(confinement.network.log).flatMap((event) => (event.type === 'refused' ? event.reason : [])),
    closedPorts(confinement, lines),
    readOnlyPaths(confinement, policy, lines),
    hiddenPaths(confinement, policy, output),
  ];
  return kinds.flatMap((reasons) => [...new Set(reasons)].slice(0, MOST_OF_A_KIND));
}

function closedPorts({ network }: Confinement, lines: string[]): string[] {
  const named = lines
    .filter((line) => REFUSED.test(line))
    .flatMap((line) => [...line.matchAll(PORT)].map(([, port]) => Number(port)));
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
  // Some programs name the path a line or two before the cause.
  const near = lines.filter((_, index) => lines.slice(index, index + 4).some((line) => READ_ONLY.test(line)));
  const own = near.filter((line) => READ_ONLY.test(line)).flatMap((line) => line.match(PATH)?.at(-1) ?? []);
  const named = own.length > 0 ? own : near.flatMap((line) => line.match(PATH)?.at(-1) ?? []);
  return named
    .map((path) => resolve(cwd, path))
    .filter((path) => accessTo(path, rules) === 'read')
    .map((path) => {
      if (
        policy.roots.some((root) => isWithin(path, root)) ||
        policy.controls.some((one) => isWithin(path, one))
      )
        return `The sandbox keeps agents from changing ${path}, since it controls git, Tenuto or its agents.`;
      // The whole home is seldom what is meant.
      const [parent = path] = ancestorsOf(path);
      const folder =
        entryAt(path)?.isDirectory() || isWithin(userHome(policy.site.variables), parent) ? path : parent;
      return `The sandbox does not let agents write ${path}. ${allowLine('write', shown(folder, policy))}`;
    });
}

function hiddenPaths({ rules, cwd }: Confinement, policy: Policy, output: string): string[] {
  const words = new Set(output.match(/[^\s'"`‘’“”:,;()[\]=]+/g));
  const named = [...words].map((word) =>
    resolve(cwd, word.replace(/^~(?=\/)/, userHome(policy.site.variables))),
  );
  return named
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
