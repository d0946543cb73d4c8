import { spawnSync } from 'node:child_process';
import { closeSync, fstatSync, openSync, statSync } from 'node:fs';
import { libcFunction } from '../../storage/libc';
import { SYSTEM_PATH } from './paths';

const NS_GET_USERNS = 0xb701;

const ioctl = libcFunction('int ioctl(int, unsigned long)');

/** Runs `mount` in the running sandbox that holds the process `pid`. Returns its complaint, if it has one. */
export function mountInside(pid: number, args: string[]): string | undefined {
  const mounts = openSync(`/proc/${pid}/ns/mnt`, 'r');
  // The command runs one user namespace deeper than the one that owns its mounts, so `/proc` does not show that one.
  const owner = ioctl(mounts, NS_GET_USERNS) as number;
  try {
    const isOurs = fstatSync(owner).ino === statSync('/proc/self/ns/user').ino;
    const namespaces = [
      ...(isOurs ? [] : ['--user=/dev/fd/3', '--preserve-credentials']),
      '--mount=/dev/fd/4',
    ];
    const { status, stderr, error } = spawnSync('nsenter', [...namespaces, 'mount', '--no-mtab', ...args], {
      env: { PATH: SYSTEM_PATH },
      stdio: ['ignore', 'ignore', 'pipe', owner, mounts],
      encoding: 'utf8',
    });
    return status === 0 ? undefined : (error?.message ?? stderr.trim());
  } finally {
    closeSync(mounts);
    closeSync(owner);
  }
}
