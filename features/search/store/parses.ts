import { setImmediate as yieldNow } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Source } from '../files/source';
import { type Facts, factsOf } from '../graph/facts';
import { type Chunk, chunksOf } from '../syntax/chunks';
import { readSymbols } from '../syntax/outline';
import { termsOf } from '../terms';
import { textOf } from './database';
import type { Folder, IndexedFile, Watching } from './folder';

const MAX_CACHED_CHARS = 30_000_000;
const BATCH_MS = 100;

export interface Parse {
  /** Each ends at `termsEnd` in `terms`. */
  chunks: (Chunk & { termsEnd: number })[];
  /** The file's terms in order, with a space before and after each. */
  terms: string;
}

interface Fresh {
  content: number;
  parse: Parse;
  facts?: Facts;
}

/** Files are parsed when something first needs them, and each content only once. */
export class Parses {
  private readonly cache = new LRUCache<number, Parse>({
    maxSize: MAX_CACHED_CHARS,
    sizeCalculation: ({ terms }) => terms.length,
  });

  /** A parse goes only with its content, whose id is never used again. */
  private readonly parsed = new Set<number>();

  constructor(private readonly folder: Folder) {}

  /** Nothing if it has not been parsed. */
  get(content: number): Parse | undefined {
    const cached = this.cache.get(content);
    if (cached) return cached;
    const row = this.folder.store.db.row<[Buffer, Buffer]>(
      'SELECT CAST(chunks AS BLOB), CAST(terms AS BLOB) FROM parses WHERE content = ?',
      content,
    );
    const parse = row && { chunks: JSON.parse(textOf(row[0])) as Parse['chunks'], terms: textOf(row[1]) };
    this.cache.set(content, parse);
    return parse;
  }

  facts(hash: string): Facts | undefined {
    const sql = 'SELECT json FROM facts JOIN contents ON id = content WHERE hash = ?';
    return this.folder.store.db.json<Facts>(sql, hash);
  }

  missing(files: IndexedFile[]): IndexedFile[] {
    const sql =
      'SELECT json_group_array(value) FROM json_each(?) WHERE value NOT IN (SELECT content FROM parses)';
    const ids = files.map(({ content }) => content).filter((id) => !this.parsed.has(id));
    const missing = new Set(this.folder.store.db.json<number[]>(sql, JSON.stringify(ids)));
    for (const id of ids) if (!missing.has(id)) this.parsed.add(id);
    return missing.size === 0 ? [] : files.filter(({ content }) => missing.has(content));
  }

  /** Skips a file that has changed since it was indexed. */
  async ensure(files: IndexedFile[], { onProgress, signal }: Watching = {}): Promise<void> {
    const missing = this.missing(files);
    const { db } = this.folder.store;
    let batch: Fresh[] = [];
    let deadline = performance.now() + BATCH_MS;
    for (const [index, file] of missing.entries()) {
      const { content } = file;
      // Another process, or a copy of the file, may have got there first.
      const isDone = db.row('SELECT 1 FROM parses WHERE content = ?', content);
      const source = isDone ? undefined : this.folder.read(file);
      if (source) batch.push({ content, ...(await parse(source)) });
      if (performance.now() < deadline && index < missing.length - 1) continue;
      this.save(batch);
      onProgress?.({ stage: 'parsing', done: index + 1, total: missing.length });
      await yieldNow();
      signal?.throwIfAborted();
      [batch, deadline] = [[], performance.now() + BATCH_MS];
    }
  }

  private save(batch: Fresh[]): void {
    const { db } = this.folder.store;
    db.transaction(() => {
      // The content may have been erased in the meantime.
      const ifKept = 'FROM contents WHERE id = ?';
      for (const { content, parse, facts } of batch) {
        const chunks = JSON.stringify(parse.chunks);
        db.run(`REPLACE INTO parses SELECT id, ?, ? ${ifKept}`, chunks, parse.terms, content);
        if (facts) db.run(`REPLACE INTO facts SELECT id, ? ${ifKept}`, JSON.stringify(facts), content);
      }
    });
  }
}

async function parse({ text, syntax }: Source): Promise<Omit<Fresh, 'content'>> {
  let facts: Facts | undefined;
  const symbols = await readSymbols(text, syntax, (root, language) => (facts = factsOf(root, language)));
  const lines = text.split('\n');
  let terms = ' ';
  const chunks = chunksOf(lines, symbols).map((chunk) => {
    terms += termsOf(lines.slice(chunk.startLine - 1, chunk.endLine).join('\n'));
    return { ...chunk, termsEnd: terms.length };
  });
  return { parse: { chunks, terms }, facts };
}
