import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { type Daemon, KEEP_ALIVE } from '../storage/daemon';
import type { Home } from '../storage/home';
import { log } from './logger';

const RESTART_WORKER = join(__dirname, '..', 'client', 'local', 'restart-worker.js');
const REPLACE_MS = 1000;

/** Its input ends when the worker does, however that ends, and not while it is only frozen. */
const WATCHDOG = `read -r _; [ -e ${KEEP_ALIVE} ] && exec "$@"`;

/** Leaves a shell behind, which costs next to no memory, to bring this worker back if it dies. */
export function startWatchdog(home: Home, name: string, daemon: Daemon<unknown>): void {
  const args = ['-c', WATCHDOG, 'tenuto-watchdog', process.execPath, RESTART_WORKER, home.path, name];
  const replace = (): unknown => setTimeout(() => startWatchdog(home, name, daemon), REPLACE_MS);
  spawn('/bin/sh', args, { cwd: daemon.folder, detached: true, stdio: ['pipe', 'ignore', 'inherit'] })
    .on('error', (error) => log.warn({ err: error }, 'The watchdog did not start'))
    .once('close', replace);
}
