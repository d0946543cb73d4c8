import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Timestamp, tsToMs } from '@temporalio/common';
import type { temporal } from '@temporalio/proto';
import { digest } from '../../storage/digest';
import { readJson, readText, writeDurably } from '../../storage/files';

export type Payloads = temporal.api.common.v1.IPayloads | null | undefined;
export type Time = Timestamp | null | undefined;
/** What a stamp is good for. It fits nothing else. */
export type Facts = (string | null | undefined)[];

const METADATA_KEY = 'tenuto-stamp';
const CARRIER_KEY = 'tenuto-carrier';
const CARRIER: temporal.api.common.v1.IPayload = {
  metadata: { encoding: Buffer.from('binary/null'), [CARRIER_KEY]: Buffer.from('true') },
};
const NONCE_CHARS = 12;
const STAMP_CHARS = 34;

interface Saved {
  key: string;
  /** Absent if the database was made later. */
  unstampedUntil?: number;
}

/** Makes and checks stamps: signatures, under a key in the home, on what came through the guard. */
export class Stamps {
  /** For each thing that may happen once, the time of the event that it led to. */
  private readonly uses: Map<string, string>;

  private constructor(
    readonly folder: string,
    private readonly saved: Saved,
  ) {
    const lines = readText(join(folder, 'used'))?.matchAll(/^(\S+) (\S+);$/gm) ?? [];
    this.uses = new Map([...lines].map(([, name = '', time = '']) => [name, time]));
  }

  /** From then on the home keeps to stamps, since a history must read the same each time that it is replayed. */
  static async begin(folder: string, database: string): Promise<void> {
    const file = join(folder, 'key.json');
    if (existsSync(file)) return;
    const unstampedUntil = existsSync(database) ? Date.now() : undefined;
    const saved: Saved = { key: randomBytes(32).toString('base64'), unstampedUntil };
    await writeDurably(file, JSON.stringify(saved));
  }

  static open(folder: string): Stamps | undefined {
    const saved = readJson<Saved>(join(folder, 'key.json'));
    return saved && new Stamps(folder, saved);
  }

  /** What happened before there were stamps is taken as the owner's. */
  predates(time: Time, slackMs = 0): boolean {
    return tsToMs(time) - slackMs <= (this.saved.unstampedUntil ?? -Infinity);
  }

  onText(text: string | null | undefined, facts: Facts): string {
    return `${text ?? ''} ${this.make([...facts, text ?? ''])}`;
  }

  /** With `usedAt`, the stamp is good for only the first event that has it. */
  isOnText(stamped: string | null | undefined, facts: Facts, usedAt?: Time): boolean {
    return this.fits(stamped?.slice(-STAMP_CHARS) ?? '', [...facts, withoutStamp(stamped)], usedAt);
  }

  /** Where there is no payload, one that stands for no value carries the stamp. */
  onPayloads(list: Payloads, facts: Facts): Payloads {
    const [first = CARRIER, ...rest] = list?.payloads ?? [];
    const stamp = Buffer.from(this.make([...facts, digestOf({ payloads: [first, ...rest] })]));
    return { payloads: [{ ...first, metadata: { ...first.metadata, [METADATA_KEY]: stamp } }, ...rest] };
  }

  isOnPayloads(list: Payloads, facts: Facts, usedAt?: Time): boolean {
    const stamp = Buffer.from(list?.payloads?.[0]?.metadata?.[METADATA_KEY] ?? []).toString('latin1');
    return this.fits(stamp, [...facts, digestOf(list)], usedAt);
  }

  wasUsed(name: string, at: Time): boolean {
    return this.uses.get(name) === exactly(at);
  }

  /** Anyone can copy a stamp out of a history. Returns whether this event is the first to use it. */
  useOnce(name: string, at: Time): boolean {
    if (this.uses.has(name)) return this.wasUsed(name, at);
    // On a full disk this throws, and the event is looked at again later.
    appendFileSync(join(this.folder, 'used'), `\n${name} ${exactly(at)};`);
    this.uses.set(name, exactly(at));
    return true;
  }

  private make(facts: Facts, nonce = randomBytes(9).toString('base64url')): string {
    const signature = createHmac('sha256', this.saved.key).update(JSON.stringify([nonce, ...facts]));
    return (nonce + signature.digest('base64url')).slice(0, STAMP_CHARS);
  }

  private fits(stamp: string, facts: Facts, usedAt: Time): boolean {
    const nonce = stamp.slice(0, NONCE_CHARS);
    const [given, expected] = [Buffer.from(stamp), Buffer.from(this.make(facts, nonce))];
    const isGenuine = given.length === expected.length && timingSafeEqual(given, expected);
    return isGenuine && (!usedAt || this.useOnce(nonce, usedAt));
  }
}

/** A user's own worker would take the payload that only carries a stamp for an argument. */
export function dropCarrier(list: Payloads): void {
  if (list?.payloads?.[0]?.metadata?.[CARRIER_KEY]) list.payloads = [];
}

export function withoutStamp(stamped: string | null | undefined): string {
  return stamped?.slice(0, -STAMP_CHARS - 1) ?? '';
}

export function digestOf(list: Payloads): string {
  const parts = (list?.payloads ?? []).map(({ data, metadata }) => [
    digest(data?.length ? data : ''),
    Object.entries(metadata ?? {})
      .filter(([key]) => key !== METADATA_KEY)
      .map(([key, value]) => `${digest(value)}${key}`)
      .sort(),
  ]);
  return digest(JSON.stringify(parts));
}

function exactly(time: Time): string {
  return `${String(time?.seconds)}.${time?.nanos}`;
}
