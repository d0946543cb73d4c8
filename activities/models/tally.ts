import { NO_USAGE, type Usage } from '../../protocol/usage';
import { writeSoon } from '../../storage/backlog';
import type { Spool } from '../../storage/spool';

// What work that has not ended has used so far. It is kept in the spool, so that a worker's death loses none of it.

const FILE = 'used.jsonl';
const TAIL_BYTES = 1000;

export function readTally(spool: Spool): Usage {
  // It is not flushed, so a power cut can leave half a line.
  const last = spool
    .tail(FILE, TAIL_BYTES)
    .match(/\{"inputTokens"[^{}\0]*\}/g)
    ?.at(-1);
  return last ? (JSON.parse(last) as Usage) : NO_USAGE;
}

export function writeTally(spool: Spool, { inputTokens, outputTokens, costUsd }: Usage): void {
  writeSoon(spool.file(FILE), `\n${JSON.stringify({ inputTokens, outputTokens, costUsd })}`, 'append');
}
