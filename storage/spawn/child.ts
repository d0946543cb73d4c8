import type { Readable, Writable } from 'node:stream';

export interface Launch {
  args: string[];
  cwd: string;
  env: Record<string, string>;
  /** It inherits these as its descriptors 3, 4 and so on. */
  fds?: number[];
}

export interface Child {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  kill(): void;
  /** Null if a signal ended it. Ask once its output has ended. */
  exitCode(): Promise<number | null>;
}
