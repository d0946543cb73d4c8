import type { Limits as Permissions } from '../../project/limits/read';
import type { Variables } from '../../project/variables';
import type { AgentSpec } from '../../protocol/step';
import type { Ability, Limits } from './abilities';
import type { LogFormat } from './session-log';
import type { Transcript } from './transcript';

/** An agent program: how to start it, and how to read the JSON lines that it prints. */
export interface Program<Event = never> {
  /** The variables that hold its login and name its endpoint. */
  login: string[];
  /** The file of project notes that it reads by itself. */
  notesFile: string;
  /** It stops by itself at `remainingUsd`. */
  keepsBudget?: boolean;
  /** It says nothing of a tool call until that has ended. */
  hidesRunningTools?: boolean;
  /** Its shell is its only way to read, so only a sandbox can keep it from writing. */
  readsByShell?: boolean;
  command(invocation: Invocation): Command;
  read(event: Event, transcript: Transcript): void;
  /** For a program that tells of a rate limit only on stderr, and then waits: the notice in such a line. */
  limitNotice?: RegExp;
  /** For a program that prints its usage only when it ends. */
  log?: LogFormat;
}

export interface Invocation extends Limits, Pick<AgentSpec, 'effort' | 'schema' | 'limits'> {
  prompt: string;
  cwd: string;
  env: Variables;
  model?: string;
  /** The conversation to resume. */
  session?: string;
  /** Set to go on in a copy of that conversation. `file` is where the program has it, if it keeps a `log`. */
  fork?: { file?: string };
  /** All that the agent may do. Absent if it may do anything. */
  abilities?: Ability[];
  /** The MCP server with Tenuto's lookups, if the agent has any. All its tools are allowed. */
  lookups?: LookupServer;
  /** The rules and hooks of the settings and of the agent's file. */
  permissions?: Permissions;
  remainingUsd: number;
  /** It runs in Tenuto's sandbox, within which its own could not start. */
  isSandboxed: boolean;
  /** It shows its own interface to a person, with the same limits. */
  isInteractive?: boolean;
  /** Writes a file for this invocation, and returns its path. */
  save: (name: string, content: string) => string;
}

export interface LookupServer {
  name: string;
  command: string;
  args: string[];
}

export interface Command {
  args: string[];
  env?: Variables;
  /** In place of the prompt. */
  stdin?: string;
}

export function option(flag: string, value: string | undefined): string[] {
  return value === undefined ? [] : [flag, value];
}

/** As most programs' settings have it. */
export function mcpServers({ name, ...server }: LookupServer, more?: object): { mcpServers: object } {
  return { mcpServers: { [name]: { ...server, ...more } } };
}
