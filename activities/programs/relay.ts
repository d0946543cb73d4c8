import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, writeDurably } from '../../storage/files';
import { Relay, RELAY_VARIABLE, type RelayReply } from '../../storage/relay';
import type { Spool } from '../../storage/spool';
import { readBytes } from '../sandbox/files';
import { entryAt, realPath } from '../sandbox/paths';
import { rulesFor } from '../sandbox/rules';
import type { ConfinedJob } from '../sandbox/sandbox';

const REQUEST = /^[\da-f-]{36}\.json$/;

export function relayPathOf(spool: Spool): string {
  return realPath(spool.file('relay'));
}

export function withRelay(job: ConfinedJob, spool: Spool): ConfinedJob {
  const { path, requests, replies } = new Relay(relayPathOf(spool));
  for (const folder of [requests, replies]) mkdirSync(folder, { recursive: true });
  return {
    ...job,
    env: { ...job.env, [RELAY_VARIABLE]: path },
    rules: [...(job.rules ?? []), ...rulesFor('read', [path]), ...rulesFor('write', [requests])],
  };
}

/** Answers one request, so that a flood of them cannot keep the program from being watched. */
export async function serveRelay(spool: Spool, answer: (request: unknown) => Promise<string>): Promise<void> {
  const { requests, replies } = new Relay(spool.file('relay'));
  const name = namesIn(requests).find((one) => REQUEST.test(one) && !entryAt(join(replies, one)));
  if (!name) return;
  const request = join(realPath(requests), name);
  let reply: RelayReply;
  try {
    reply = { text: await answer(JSON.parse(readBytes(request).toString())) };
    rmSync(request, { force: true });
  } catch (error) {
    reply = { error: (error as Error).message };
  }
  await writeDurably(join(replies, name), JSON.stringify(reply));
}
