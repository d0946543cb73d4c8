import { randomUUID } from 'node:crypto';
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readJson } from './files';

/** Names the folder of the relay, for an agent program's commands. */
export const RELAY_VARIABLE = 'TENUTO_RELAY';

const POLL_MS = 50;
const WAIT_MS = 60_000;

export type RelayReply = { text: string } | { error: string };

/** How a command in a sandbox has the worker do something for it. It can write requests, and only read replies. */
export class Relay {
  readonly requests: string;
  readonly replies: string;

  constructor(readonly path: string) {
    this.requests = join(path, 'requests');
    this.replies = join(path, 'replies');
  }

  async ask(request: object): Promise<RelayReply> {
    const name = `${randomUUID()}.json`;
    writeFileSync(join(this.requests, `${name}.tmp`), JSON.stringify(request));
    renameSync(join(this.requests, `${name}.tmp`), join(this.requests, name));
    for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const reply = readJson<RelayReply>(join(this.replies, name));
      if (reply) return reply;
    }
    return { error: "Tenuto's worker is away. It will see to this when it is back" };
  }
}
