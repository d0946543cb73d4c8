import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import type { Variables } from '../../project/variables';
import type { Confinement } from './confinement';
import { localPorts } from './network/hosts';
import type { Exits } from './network/proxy';
import { withProxy } from './network/variables';
import { realPath } from './paths';
import { type Rule, rulesFor, withRules } from './rules';
import { ENV_SAMPLE_ENDINGS, isEnvFile } from './secrets';

/** Users, logs, temp folders and certificates. Not the keychain, and nothing that starts programs. */
const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.system.notification_center',
  'com.apple.system.logger',
  'com.apple.logd',
  'com.apple.bsd.dirhelper',
  'com.apple.trustd.agent',
];

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork file-read* user-preference-read ipc-posix-shm ipc-posix-sem pseudo-tty)
(allow process-info* signal (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup ${SERVICES.map((name) => `(global-name "${name}")`).join(' ')})
(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|ptmx|dtracehelper|fd/[0-9]+)$"))`;

const ENV_FILES = `(deny file-read-data file-write* (require-all (vnode-type REGULAR-FILE)
  (regex #"/\\.[eE][nN][vV](rc|\\.[^/]*)?$") (require-not (regex #"\\.(${ENV_SAMPLE_ENDINGS.join('|')})$"))))`;

/** A later line overrides an earlier one. Without `closedPorts`, there is no network at all. */
export function seatbeltProfile({ rules }: Pick<Confinement, 'rules'>, closedPorts?: number[]): string {
  // A rule for one such file is from the settings.
  const opened = rules.filter(({ path }) => isEnvFile(path));
  const network = closedPorts && [
    '(allow network-bind network-inbound (local ip "*:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
    '(allow system-socket (socket-domain AF_UNIX))',
    ...rules
      .filter(({ access }) => access === 'write')
      .map(({ path }) => `(allow network-bind network-outbound (subpath ${quoted(path)}))`),
  ];
  return [BASE, ...rules.flatMap(linesFor), ENV_FILES, ...opened.flatMap(linesFor), ...(network ?? [])].join(
    '\n',
  );
}

/** Resolves with the command's exit code. */
export async function runInSeatbelt(
  confinement: Confinement,
  variables: Variables,
  exits: Exits,
): Promise<number> {
  const { program, argv, cwd, network } = confinement;
  // There is one loopback for all, so what listens on it already is not the command's own.
  const closedPorts = [...new Set([...network.own.ports, ...listeningPorts()])].filter(
    (port) => !localPorts(network).includes(port),
  );
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  exits.serveProxy(listener);
  const suffix = { DIRHELPER_USER_DIR_SUFFIX: `tenuto-${randomUUID().slice(-12)}` };
  const temp = ownTempFolders(suffix);
  const rules = withRules(confinement.rules, rulesFor('write', temp));
  const env = withProxy({ ...variables, ...suffix }, (listener.address() as AddressInfo).port);
  const child = spawn(program, ['-p', seatbeltProfile({ rules }, closedPorts), ...argv], {
    cwd,
    env,
    stdio: 'inherit',
  });
  await once(child, 'exit');
  for (const folder of temp) await rm(folder, { recursive: true, force: true }).catch(() => undefined);
  return child.exitCode ?? 1;
}

/** A program that ignores `$TMPDIR` asks the system, which gives it a subfolder with this suffix. */
function ownTempFolders(env: { DIRHELPER_USER_DIR_SUFFIX: string }): string[] {
  return ['DARWIN_USER_TEMP_DIR', 'DARWIN_USER_CACHE_DIR']
    .map((name) => spawnSync('/usr/bin/getconf', [name], { env, encoding: 'utf8' }).stdout.trim())
    .filter((folder) => folder.includes(env.DIRHELPER_USER_DIR_SUFFIX))
    .map((folder) => realPath(folder));
}

function linesFor({ path, access }: Rule): string[] {
  const all = `(subpath ${quoted(path)})`;
  // The names and dates in a hidden folder can be read, or no path could lead through it.
  if (access === 'none') return [`(deny file-read-data file-read-xattr file-write* ${all})`];
  const reading = `(allow file-read-data file-read-xattr ${all})`;
  if (access === 'read') return [reading, `(deny file-write* ${all})`];
  return [reading, `(allow file-write* ${all})`, `(deny file-write-unlink (literal ${quoted(path)}))`];
}

function listeningPorts(): number[] {
  const { stdout, error } = spawnSync('/usr/sbin/lsof', ['-nP', '-iTCP', '-sTCP:LISTEN', '-Fn'], {
    encoding: 'utf8',
  });
  if (error) throw error;
  return (stdout.match(/(?<=^n.*:)\d+$/gm) ?? []).map(Number);
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&')}"`;
}
