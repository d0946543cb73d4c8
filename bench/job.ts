/** What every contender can be asked to do, each in the way that is natural to it. */
export type Job =
  | { kind: 'sequence'; commands: string[] }
  /** Runs `echo <item>` for each of the numbers up to `count`. */
  | { kind: 'items'; count: number; limit: number }
  /** One stage after the other, each of so many agents side by side. They have a shell, and can read files. */
  | { kind: 'agents'; stages: number[] }
  /** Waits for an approval, then runs the command. */
  | { kind: 'approval'; command: string };

export interface Running {
  /** Rejects unless the job succeeds. */
  ended(): Promise<void>;
  untilAsked(): Promise<void>;
  approve(): Promise<void>;
}

export interface Contender {
  name: string;
  start(job: Job, folder: string): Promise<Running>;
  /** The arguments with which a new Node process has a baseline's server run one step. */
  commandLine?: string[];
  /** Of the process that does the work. */
  pid(): Promise<number>;
  /** After that process was killed: starts another, which goes on with the job. */
  recover(): Promise<void>;
  stop(): Promise<void>;
}

export const PROMPT = 'Find the cause of the failing test.';
export const MODEL = 'claude-sonnet-5-6';
