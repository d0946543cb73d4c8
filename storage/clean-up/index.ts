import { statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { hashOf } from '../blobs';
import { namesIn } from '../files';
import type { Home } from '../home';
import { Lock } from '../lock';
import type { ObjectStore } from '../object-store';
import { ClusterRegistry, type Entry } from './cluster-registry';
import { ReferenceScan } from './reference-scan';

/** The run that a worker is started for may be a little older than the worker. */
const NEWCOMER_MS = 10 * 60_000;

/** A cluster, and the part of it that is Tenuto's. */
export interface StoreUser {
  client: Client;
  address: string;
  runsQuery: string;
}

export interface CleanUpOptions {
  /** Nothing younger than this is removed. */
  graceMs: number;
  dryRun?: boolean;
  /** For what else belongs to the runs whose spools were removed. */
  afterwards?: (home: Home) => Promise<void>;
}

export interface CleanUpResult {
  blobs: number;
  blobBytes: number;
  spools: number;
  /** The other clusters that use the same storage. What was stored after their `asOf` is kept for them. */
  others: { name: string; asOf: string; entry: string }[];
}

/** Tells the clean-up of other clusters that this one stores things here too. */
export async function registerCluster({ blobs }: Home, user: StoreUser): Promise<void> {
  const key = await ClusterRegistry.keyOf(user.client);
  for (const registry of blobs.stores.map((store) => new ClusterRegistry(store))) {
    if (await registry.read(key)) continue;
    const since = new Date(Date.now() - NEWCOMER_MS);
    const query = `${user.runsQuery} AND StartTime < '${since.toISOString()}'`;
    const { count } = await user.client.workflow.count(query);
    await registry.write(key, { name: nameOf(user), asOf: count > 0 ? 0 : since.getTime(), needs: [] });
  }
}

/** Removes the blobs and spools that no retained run or schedule needs, of this cluster or any other. */
export function cleanUp(home: Home, user: StoreUser, options: CleanUpOptions): Promise<CleanUpResult> {
  return Lock.during(join(home.path, 'clean-up.lock'), async () => {
    const listings = await Promise.all(home.blobs.stores.map(listBlobs));
    const spools = namesIn(join(home.path, 'spools'));
    const hashes = new Set(listings.flatMap(({ blobs }) => blobs.map(({ hash }) => hash)));
    // The scan starts its clock after the listing, so what was stored in between goes by the listing's.
    const listedAt = Math.min(...listings.map(({ at }) => at));
    const scan = await new ReferenceScan(home, user.client, hashes, new Set(spools)).take(user.runsQuery);
    const own: Entry = {
      name: nameOf(user),
      asOf: Math.min(listedAt, scan.asOf),
      needs: [...scan.needs],
    };
    const ownKey = await ClusterRegistry.keyOf(user.client);

    const result: CleanUpResult = { blobs: 0, blobBytes: 0, spools: 0, others: [] };
    for (const { store, blobs } of listings) {
      const registry = new ClusterRegistry(store);
      if (!options.dryRun) await registry.write(ownKey, own);
      const others = [...(await registry.entries())].filter(([key]) => key !== ownKey);
      for (const [key, { name, asOf }] of others)
        result.others.push({ name, asOf: new Date(asOf).toISOString(), entry: `${store.location}/${key}` });
      const isRemovable = removalRule([own, ...others.map(([, entry]) => entry)], options);

      for (const { hash, key, bytes, storedAt } of blobs) {
        // A run may have stored the same content again since the listing.
        if (!isRemovable(hash, storedAt) || !isRemovable(hash, await store.storedAt(key))) continue;
        if (!options.dryRun) await store.remove(key);
        result.blobs++;
        result.blobBytes += bytes;
      }
      // The home's own store is the last, and its registry speaks for the spools too.
      for (const name of store === home.blobs.stores.at(-1) ? spools : []) {
        const path = join(home.path, 'spools', name);
        if (!isRemovable(name, statSync(path, { throwIfNoEntry: false })?.mtimeMs)) continue;
        if (!options.dryRun) await rm(path, { recursive: true, force: true });
        result.spools++;
      }
    }
    if (!options.dryRun) await options.afterwards?.(home);
    return result;
  });
}

interface BlobListing {
  store: ObjectStore;
  at: number;
  blobs: { hash: string; key: string; bytes: number; storedAt: number }[];
}

async function listBlobs(store: ObjectStore): Promise<BlobListing> {
  const at = Date.now();
  const blobs = (await store.list()).flatMap((item) => {
    const hash = hashOf(item.key);
    return hash ? [{ ...item, hash }] : [];
  });
  return { store, at, blobs };
}

function removalRule(
  entries: Entry[],
  { graceMs }: CleanUpOptions,
): (name: string, storedAt?: number) => boolean {
  const needs = new Set(entries.flatMap((entry) => entry.needs));
  const before = Math.min(...entries.map(({ asOf }) => asOf)) - graceMs;
  return (name, storedAt = Infinity) => storedAt < before && !needs.has(name);
}

function nameOf({ address, client }: StoreUser): string {
  return `${address}, namespace ${client.options.namespace}`;
}
