import { statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { hashOf } from '../blobs';
import { namesIn } from '../files';
import type { Home } from '../home';
import { Lock } from '../lock';
import type { Shelf } from '../shelf';
import { type Entry, Ledger } from './ledger';
import { Survey } from './survey';

/** The run that a worker is started for may be a little older than the worker. */
const NEWCOMER_MS = 10 * 60_000;

/** A cluster, and the part of it that is Tenuto's. */
export interface User {
  client: Client;
  address: string;
  runsQuery: string;
}

export interface CleanUpOptions {
  /** Nothing younger than this is removed. */
  graceMs: number;
  dryRun?: boolean;
}

export interface CleanUpResult {
  blobs: number;
  blobBytes: number;
  spools: number;
  /** The other clusters that use the same storage. What was stored after their `asOf` is kept for them. */
  others: { name: string; asOf: string; entry: string }[];
}

/** Tells the clean-up of other clusters that this one stores things here too. */
export async function enrol({ blobs }: Home, user: User): Promise<void> {
  const key = await Ledger.keyOf(user.client);
  for (const ledger of blobs.shelves.map((shelf) => new Ledger(shelf))) {
    if (await ledger.read(key)) continue;
    const since = new Date(Date.now() - NEWCOMER_MS);
    const query = `${user.runsQuery} AND StartTime < '${since.toISOString()}'`;
    const { count } = await user.client.workflow.count(query);
    await ledger.write(key, { name: nameOf(user), asOf: count > 0 ? 0 : since.getTime(), needs: [] });
  }
}

/** Removes the blobs and spools that no retained run or schedule needs, of this cluster or any other. */
export function cleanUp(home: Home, user: User, options: CleanUpOptions): Promise<CleanUpResult> {
  return Lock.during(join(home.path, 'clean-up.lock'), async () => {
    const stock = await Promise.all(home.blobs.shelves.map(stockOf));
    const spools = namesIn(join(home.path, 'spools'));
    const hashes = new Set(stock.flatMap(({ blobs }) => blobs.map(({ hash }) => hash)));
    // The survey starts its clock after the listing, so what was stored in between goes by the listing's.
    const listedAt = Math.min(...stock.map(({ at }) => at));
    const survey = await new Survey(home, user.client, hashes, new Set(spools)).take(user.runsQuery);
    const own: Entry = {
      name: nameOf(user),
      asOf: Math.min(listedAt, survey.asOf),
      needs: [...survey.needs],
    };
    const ownKey = await Ledger.keyOf(user.client);

    const result: CleanUpResult = { blobs: 0, blobBytes: 0, spools: 0, others: [] };
    for (const { shelf, blobs } of stock) {
      const ledger = new Ledger(shelf);
      if (!options.dryRun) await ledger.write(ownKey, own);
      const others = [...(await ledger.entries())].filter(([key]) => key !== ownKey);
      for (const [key, { name, asOf }] of others)
        result.others.push({ name, asOf: new Date(asOf).toISOString(), entry: `${shelf.location}/${key}` });
      const isSpare = judge([own, ...others.map(([, entry]) => entry)], options);

      for (const { hash, key, bytes, storedAt } of blobs) {
        // A run may have stored the same content again since the listing.
        if (!isSpare(hash, storedAt) || !isSpare(hash, await shelf.storedAt(key))) continue;
        if (!options.dryRun) await shelf.remove(key);
        result.blobs++;
        result.blobBytes += bytes;
      }
      // The home's own shelf is the last, and its ledger speaks for the spools too.
      for (const name of shelf === home.blobs.shelves.at(-1) ? spools : []) {
        const path = join(home.path, 'spools', name);
        if (!isSpare(name, statSync(path, { throwIfNoEntry: false })?.mtimeMs)) continue;
        if (!options.dryRun) await rm(path, { recursive: true, force: true });
        result.spools++;
      }
    }
    return result;
  });
}

interface Stock {
  shelf: Shelf;
  at: number;
  blobs: { hash: string; key: string; bytes: number; storedAt: number }[];
}

async function stockOf(shelf: Shelf): Promise<Stock> {
  const at = Date.now();
  const blobs = (await shelf.list()).flatMap((item) => {
    const hash = hashOf(item.key);
    return hash ? [{ ...item, hash }] : [];
  });
  return { shelf, at, blobs };
}

function judge(entries: Entry[], { graceMs }: CleanUpOptions): (name: string, storedAt?: number) => boolean {
  const needs = new Set(entries.flatMap((entry) => entry.needs));
  const before = Math.min(...entries.map(({ asOf }) => asOf)) - graceMs;
  return (name, storedAt = Infinity) => storedAt < before && !needs.has(name);
}

function nameOf({ address, client }: User): string {
  return `${address}, namespace ${client.options.namespace}`;
}
