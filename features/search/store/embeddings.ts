import { setImmediate as yieldNow } from 'node:timers/promises';
import { digest } from '../../../storage/digest';
import type { Embedder } from '../embeddings/model';
import { passageOf } from '../embeddings/passage';
import { fromBlob, meanOf, quantized, toBlob } from '../embeddings/vectors';
import { readSource } from '../files/source';
import { syntaxOf } from '../syntax/languages';
import { textOf } from './database';
import type { Folder, IndexedFile, Watching } from './folder';
import type { Parses } from './parses';

/** A long file of data would take minutes, and says all that it means at its start. */
const MAX_DATA_CHUNKS = 20;

export interface Effort extends Watching {
  /** It stops once it has embedded this many chunks. */
  maxChunks?: number;
}

/** The vectors of one model: one for each chunk, and their mean for the file. */
export class Embeddings {
  private readonly means = new Map<number, Int8Array>();

  constructor(
    private readonly folder: Folder,
    private readonly parses: Parses,
    readonly model: string,
  ) {}

  /** Also loads the means of the others. */
  missing(files: IndexedFile[]): IndexedFile[] {
    const unknown = files.filter(({ content }) => !this.means.has(content));
    if (unknown.length === 0) return [];
    const rows = this.folder.store.db.json<[number, string][]>(
      `SELECT json_group_array(json_array(content, hex(mean)))
       FROM embeddings WHERE content IN (SELECT value FROM json_each(?)) AND +model = ?`,
      JSON.stringify(unknown.map(({ content }) => content)),
      this.model,
    );
    for (const [content, hex] of rows ?? []) this.means.set(content, fromBlob(Buffer.from(hex, 'hex')));
    return unknown.filter(({ content }) => !this.means.has(content));
  }

  meanOf(content: number): Int8Array | undefined {
    return this.means.get(content);
  }

  /** Those of its chunks, in a row. */
  vectorsOf(content: number): Int8Array | undefined {
    const sql = 'SELECT CAST(vectors AS BLOB) FROM embeddings WHERE content = ? AND model = ?';
    const row = this.folder.store.db.row<[Buffer]>(sql, content, this.model);
    return row && fromBlob(row[0]);
  }

  async ensure(files: IndexedFile[], embedder: Embedder, effort: Effort = {}): Promise<void> {
    const { onProgress, signal, maxChunks = Infinity } = effort;
    const missing = this.missing(files);
    let left = maxChunks;
    for (const [index, file] of missing.entries()) {
      // Another process, or a copy of the file, may have got there first.
      const passages = this.missing([file]).length > 0 && (await this.passagesOf(file));
      if (passages) {
        const vectors = this.earlierVectors(file.content);
        const fresh = new Map(passages.filter(([key]) => !vectors.has(key)));
        if ((left -= fresh.size) < 0) return;
        for (const [key, passage] of fresh) {
          vectors.set(key, quantized(await embedder.embed(passage)));
          await yieldNow();
          signal?.throwIfAborted();
        }
        this.save(
          file.content,
          passages.map(([key]) => key),
          vectors,
        );
      }
      onProgress?.({ stage: 'embedding', done: index + 1, total: missing.length });
    }
  }

  private async passagesOf(file: IndexedFile): Promise<[key: string, passage: string][] | undefined> {
    await this.parses.ensure([file]);
    const source = readSource(this.folder.root, file.path);
    if (source?.hash !== file.hash) return undefined;
    const lines = source.text.split('\n');
    const chunks = this.parses.get(file.content)?.chunks;
    return chunks?.slice(0, syntaxOf(file.path) === 'text' ? MAX_DATA_CHUNKS : undefined).map((chunk) => {
      const passage = passageOf(chunk, lines);
      return [digest(passage, 12), passage];
    });
  }

  /** Those of the file before its last edit, by passage. So only the chunks that changed are embedded again. */
  private earlierVectors(content: number): Map<string, Int8Array> {
    const sql = `SELECT CAST(keys AS BLOB), CAST(vectors AS BLOB) FROM embeddings
      WHERE content = (SELECT earlier FROM contents WHERE id = ?) AND model = ?`;
    const row = this.folder.store.db.row<[Buffer, Buffer]>(sql, content, this.model);
    if (!row) return new Map();
    const [keys, all] = [JSON.parse(textOf(row[0])) as string[], fromBlob(row[1])];
    const width = all.length / keys.length;
    return new Map(keys.map((key, at) => [key, all.subarray(at * width, (at + 1) * width)]));
  }

  private save(content: number, keys: string[], byKey: Map<string, Int8Array>): void {
    const vectors = keys.flatMap((key) => byKey.get(key) ?? []);
    const mean = meanOf(vectors);
    const sql = 'REPLACE INTO embeddings SELECT id, ?, ?, ?, ? FROM contents WHERE id = ?';
    this.folder.store.db.run(sql, this.model, toBlob([mean]), JSON.stringify(keys), toBlob(vectors), content);
    this.means.set(content, mean);
  }
}
