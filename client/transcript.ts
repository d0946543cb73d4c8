import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { cut } from '../protocol/text';
import { readText } from '../storage/files';
import type { Spool, Stream } from '../storage/spool';
import type { Redactor } from './progress';

/** Of each text. `logs` has all of it. */
const SHOWN_BYTES = 100_000;

/** One command, model turn or tool call of a step. */
export interface TranscriptPart {
  part: number;
  /** What the agent was told before this turn. */
  prompt?: string;
  /** Set for a tool call, such as `read src/app.ts`. */
  tool?: string;
  /** How that call changed a file, as the lines of a diff. */
  change?: string;
  stdout: string;
  stderr: string;
}

/** Reads one step's spool part by part. Where `LogReader` streams all of it, this keeps the end of each. */
export class Transcript {
  private readonly settled = new Set<string>();
  private readonly latest = new Map<string, string>();

  constructor(
    private readonly spool: Spool,
    readonly isLive: boolean,
    private readonly hide: Redactor,
  ) {}

  /** The parts that are new or have grown since the last call, among the `last` ones. */
  changes(last = Infinity): TranscriptPart[] {
    return this.spool
      .parts()
      .slice(-last)
      .filter(({ name }) => !this.settled.has(name))
      .flatMap((part) => {
        const isComplete = !this.isLive || existsSync(part.file('result.json'));
        const shown = this.read(part, isComplete);
        const seen = JSON.stringify(shown);
        const isNew = this.latest.get(part.name) !== seen;
        this.latest.set(part.name, seen);
        if (isComplete) this.settled.add(part.name);
        return isNew ? shown : [];
      });
  }

  private read(part: Spool, isComplete: boolean): TranscriptPart {
    const prompt = readText(part.file('prompt'));
    return {
      part: Number(basename(part.path)),
      prompt: prompt && cut(this.hide(prompt), SHOWN_BYTES),
      tool: this.hide(readText(part.file('title'))),
      change: this.hide(readText(part.file('change'))),
      stdout: this.tail(part, 'stdout', isComplete),
      stderr: this.tail(part, 'stderr', isComplete),
    };
  }

  /** Secrets are hidden before the start is cut off, and a line that is being written is left for later. */
  private tail(part: Spool, stream: Stream, isComplete: boolean): string {
    const raw = part.tail(stream, 2 * SHOWN_BYTES);
    const text = this.hide(isComplete ? raw : raw.slice(0, raw.lastIndexOf('\n') + 1));
    const start = Buffer.byteLength(raw) < 2 * SHOWN_BYTES ? 0 : Math.floor(text.length / 2);
    return start === 0 ? text : `… (\`tenuto logs\` has the start)\n${text.slice(start)}`;
  }
}
