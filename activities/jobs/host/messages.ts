import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Variables } from '../../../project/variables';

// A connection to the job host carries lines of JSON about one job at a time. Each request gets one reply. Both ends
// are of the same build.

export const SOCKET = 'socket';

/** A supervisor's command line. */
export interface Launch {
  argv: string[];
  cwd: string;
  env: Variables;
  sandbox?: QuickSandbox;
}

/** For a job that starts bubblewrap by itself. */
export interface QuickSandbox {
  /** Each ends in a NUL. They hold secrets, so they are neither arguments nor a file. */
  options: string;
  /** To listen on, in the sandbox's network. */
  port: number;
}

/** One that has been started, and the host's line to it. */
export interface Supervisor {
  pid: number;
  line: Socket;
}

export type Request =
  /** Takes the job's lock, for as long as the connection lasts. `done` is false if it is held or has been used. */
  | { type: 'claim'; spool: string }
  /** Follows a claim. The reply comes when the job has ended. */
  | ({ type: 'run' } & Launch)
  /** Without `text`, it ends the job's input. `done` is false if the job takes no more. */
  | { type: 'write'; spool: string; text?: string };

export interface Reply {
  done: boolean;
  /** What a supervisor that could not start said. */
  complaint?: string;
  error?: { message: string; errno?: number };
}

export function send(socket: Socket, message: Request | Reply): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** Ends when the other side goes, in whatever way. */
export async function* messagesFrom<Message>(socket: Socket): AsyncGenerator<Message, undefined> {
  const lines = createInterface({ input: socket });
  socket.once('close', () => lines.close());
  try {
    for await (const line of lines) yield JSON.parse(line) as Message;
  } catch {
    // It died in the middle of a line, or before it had read ours.
  }
}
