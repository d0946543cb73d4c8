import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { WorkflowNotFoundError } from '@temporalio/client';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { type Memo, MEMO_KEY } from '../../protocol/names';
import { readJson, writeDurably } from '../../storage/files';
import { Lock } from '../../storage/lock';
import { withTemporal } from '../temporal';

/** `term` tells one time that a run asks from the next. */
const askerSchema = z.object({ run: z.string(), term: z.string() });

/** By term. A worker's waiting runs share one call to the server. */
const checks = new LRUCache<string, Promise<boolean>>({ max: 10, ttl: 1000 });

/**
 * The one run of a home that asks about the daily budget. It keeps that task for as long as it waits, also while its
 * worker is dead. Once it has ended or gone on, the next to call takes over.
 */
export async function chooseAsker(homePath: string, candidate: string, signal: AbortSignal): Promise<string> {
  // An ephemeral home has a server of its own, and so an asker of its own.
  const file = join(homePath, 'spending', 'asker.json');
  const read = (): z.infer<typeof askerSchema> | undefined => askerSchema.safeParse(readJson(file)).data;
  const last = read();
  if (last) {
    let check = checks.get(last.term);
    if (!check) checks.set(last.term, (check = isWaiting(last.run)));
    if (await check) return last.run;
  }
  const takeOver = async (): Promise<string> => {
    const latest = read();
    if (latest && latest.term !== last?.term) return latest.run;
    await writeDurably(file, JSON.stringify({ run: candidate, term: randomUUID() }));
    return candidate;
  };
  return Lock.during(`${file}.lock`, takeOver, signal);
}

function isWaiting(run: string): Promise<boolean> {
  return withTemporal(async ({ workflow }) => {
    try {
      const { status, memo } = await workflow.getHandle(run).describe();
      const wait = (memo?.[MEMO_KEY] as Memo | undefined)?.waitsForDailyBudget;
      return status.name === 'RUNNING' && wait !== undefined && !wait.isDeclined;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return false;
      throw error;
    }
  });
}
