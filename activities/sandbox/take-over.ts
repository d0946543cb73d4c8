import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { receiveDescriptor } from '../../storage/descriptors';
import { FD } from '../jobs/supervisor';
import { guard } from './bubblewrap';
import type { Confinement } from './confinement';
import type { Exits } from './network/proxy';

/** Looks after a sandbox that was started with no launcher, until it ends. `status` is bubblewrap's first line. */
export async function takeOver(confinement: Confinement, status: string, exits: Exits): Promise<number> {
  exits.serveProxy(createServer().listen({ fd: receiveDescriptor(FD.listener) }));
  const ended = new AbortController();
  void guard(status, confinement.guards ?? [], confinement, ended.signal, () => process.exit(1));
  await text(process.stdin);
  ended.abort();
  return 0;
}
