import { existsSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';

/** What a client sends while it receives a reply, such as HTTP/2's acknowledgements, is smaller. */
const LEAST_REQUEST_BYTES = 256;

/** Keeps a program's requests from its model service, once the worker has decided to stop it. It is never lifted. */
export class RequestHold {
  private readonly placed: string;
  private readonly caught: string;

  /** `folder` is the job's spool. */
  constructor(folder: string) {
    this.placed = join(folder, 'hold');
    this.caught = join(folder, 'held');
  }

  place(): void {
    writeFileSync(this.placed, '');
  }

  hasCaught(): boolean {
    return existsSync(this.caught);
  }

  /** Call it for a request that is about to leave. */
  catches(): boolean {
    if (!existsSync(this.placed)) return false;
    writeFileSync(this.caught, '');
    return true;
  }

  /** For a connection whose bytes are passed on unread. A reply that is under way still arrives. */
  guard(socket: Socket): void {
    const push = socket.push.bind(socket);
    let isCaught = false;
    socket.push = (chunk: Buffer | null): boolean => {
      if (chunk === null) return push(chunk);
      isCaught ||= chunk.length >= LEAST_REQUEST_BYTES && this.catches();
      return isCaught || push(chunk);
    };
  }
}
