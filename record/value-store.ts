import { LRUCache } from 'lru-cache';
import type { Value } from '../dsl/compiled-flow';
import {
  binaryNote,
  hasToken,
  isLarge,
  type LargeValue,
  replaceTokens,
  standsForData,
  tokenFor,
  tokensIn,
} from '../interpreter/large-values';
import { NOT_TEXT } from '../interpreter/reader';
import { performRead, type ReadRequest, type ReadResult } from '../interpreter/reads';
import { asText, ValueError } from '../interpreter/values';
import { mapStrings } from '../protocol/text';
import type { BlobStore } from '../storage/blobs';

/** Many steps at once may be given the same value, and share one copy. */
const CACHE_BYTES = 96 * 1024 * 1024;

const stores = new WeakMap<BlobStore, ValueStore>();

/** Turns large values into tokens, and back. */
export class ValueStore {
  private readonly texts: LRUCache<string, string>;

  private constructor(private readonly blobs: BlobStore) {
    this.texts = new LRUCache({
      maxSize: CACHE_BYTES,
      sizeCalculation: (text) => text.length + 1,
      ignoreFetchAbort: true,
      fetchMethod: async (hash) => (await blobs.get(hash)).toString(),
    });
  }

  static of(blobs: BlobStore): ValueStore {
    const store = stores.get(blobs) ?? new ValueStore(blobs);
    stores.set(blobs, store);
    return store;
  }

  /** A value from outside. If it holds what looks like a token, it is stored too, and so comes back as it is. */
  async shrink<T extends Value>(value: T): Promise<T | string> {
    if (!isLarge(value) && !hasToken(value)) return value;
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    const content = Buffer.from(text);
    const hash = await this.blobs.put(content);
    const kind = typeof value === 'string' ? 'text' : 'data';
    return tokenFor({ kind, hash, bytes: content.length, preview: text });
  }

  /** For a step. It throws a `ValueError` at output that is not text. `escape` is applied to each value. */
  expand<T>(data: T, escape?: (value: string) => string): Promise<T> {
    const refuse = (): never => {
      throw new ValueError(NOT_TEXT);
    };
    return this.replace(data, refuse, undefined, escape);
  }

  /** For a person. `change` is applied to each text that had a token. */
  show<T>(data: T, change?: (text: string) => string): Promise<T> {
    return this.replace(data, binaryNote, change);
  }

  async read({ name, args }: ReadRequest): Promise<ReadResult> {
    try {
      const result = performRead({ name, args: await this.expand(args) });
      if ('error' in result) return result;
      const { value } = result;
      const isWantedOpen = name === 'asData' || name === 'itemsOf';
      return { value: await (isWantedOpen ? this.shrinkParts(value) : this.shrink(value)) };
    } catch (error) {
      if (error instanceof ValueError) return { error: error.message };
      throw error;
    }
  }

  private async shrinkParts(value: Value): Promise<Value> {
    if (typeof value !== 'object' || value === null) return this.shrink(value);
    const parts: [string, Value][] = [];
    for (const [key, part] of Object.entries(value)) parts.push([key, await this.shrink(part)]);
    return Array.isArray(value) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
  }

  private async replace<T>(
    data: T,
    ofBinary: (large: LargeValue) => string | undefined,
    change = (text: string): string => text,
    escape = (value: string): string => value,
  ): Promise<T> {
    const wanted = new Set<string>();
    let isPlain = true;
    mapStrings(data, (text) => {
      for (const { kind, hash } of tokensIn(text)) {
        isPlain = false;
        if (kind !== 'binary') wanted.add(hash);
      }
      return text;
    });
    if (isPlain) return data;

    const texts = new Map<string, string>();
    for (const hash of wanted) texts.set(hash, escape(await this.texts.forceFetch(hash)));
    const textOf = (large: LargeValue): string | undefined => texts.get(large.hash) ?? ofBinary(large);
    return mapStrings(data, (text) => {
      if (!hasToken(text)) return text;
      const whole = replaceTokens(asText(text), textOf);
      return standsForData(text) ? mapStrings(JSON.parse(whole) as Value, change) : change(whole);
    });
  }
}
