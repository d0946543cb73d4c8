import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Variables } from '../../project/variables';
import { DIST } from '../../storage/package';
import { bubblewrapOptions } from './bubblewrap-options';
import type { Confinement } from './confinement';
import { localPorts } from './network/hosts';
import { withProxy } from './network/variables';
import { entryAt, isWithin, realPath } from './paths';
import { accessTo, inOrder, type Rule, rulesFor } from './rules';
import { privateTempOptions } from './temp-folders';

export const PROXY_PORT = 31280;

/** Bubblewrap's options as things stand now, each ending in a NUL, and the mounts that must be kept up. */
export function planSandbox(
  confinement: Confinement,
  variables: Variables,
): { options: string; guards: Rule[] } {
  const visible = confinement.rules.filter(({ access }) => access !== 'none').map(({ path }) => path);
  const temp = privateTempOptions([
    ...visible,
    process.execPath,
    DIST,
    confinement.argv[0] ?? '',
    ...Object.values(variables),
  ]);
  const rules = inOrder([...confinement.rules, ...rulesFor('none', openSockets())]);
  const options = [
    ...bubblewrapOptions({ ...confinement, rules }, temp),
    ...Object.entries(withProxy(variables, PROXY_PORT)).flatMap((pair) => ['--setenv', ...pair]),
  ];
  return { options: options.map((option) => `${option}\0`).join(''), guards: guardsAmong(rules) };
}

export function portsOf({ network }: Confinement): number[] {
  return [...new Set([PROXY_PORT, ...localPorts(network)])];
}

/** The rules that need a mount of their own. A secret's place counts before there is anything in it. */
function guardsAmong(rules: Rule[]): Rule[] {
  return rules.filter(({ path, access }) => {
    const around = accessTo(dirname(path), rules);
    if (access === 'read') return around === 'write' && entryAt(path) !== undefined;
    return access === 'none' && (around === 'read' || (around === 'write' && entryAt(path) !== undefined));
  });
}

/** A read-only mount does not keep a program from a socket, and Docker, D-Bus or tmux would run anything for it. */
function openSockets(): string[] {
  const paths = readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*$/gm) ?? [];
  return [...new Set(paths)]
    .map((path) => realPath(path))
    .filter((path) => entryAt(path)?.isSocket() && !isWithin(path, '/dev'));
}
