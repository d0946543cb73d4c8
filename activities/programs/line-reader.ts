import { StringDecoder } from 'node:string_decoder';
import type { Spool, Stream } from '../../storage/spool';

const CHUNK_BYTES = 1024 * 1024;

/** Reads the lines of a job's output as they come. */
export class LineReader {
  offset = 0;
  private readonly decoder = new StringDecoder();
  private unfinished = '';

  constructor(
    private readonly spool: Pick<Spool, 'read'>,
    private readonly stream: Stream,
  ) {}

  /** The lines that are new since the last call. An unfinished one is left for later, unless `toTheEnd`. */
  *lines(toTheEnd: boolean): Iterable<string> {
    for (let bytes; (bytes = this.spool.read(this.stream, this.offset, CHUNK_BYTES)).length > 0;) {
      this.offset += bytes.length;
      // Only what is new is searched, or a line of many megabytes would hold up the worker.
      const [first = '', ...rest] = this.decoder.write(bytes).split('\n');
      const lines = [this.unfinished + first, ...rest];
      this.unfinished = lines.pop() ?? '';
      yield* lines;
    }
    if (toTheEnd && this.unfinished) yield this.unfinished;
  }
}
