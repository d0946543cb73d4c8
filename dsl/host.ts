import type { AgentLimits } from './compiled-flow';
import type { SourceFile } from './source/source';

export interface AgentFile {
  name: string;
  file: string;
  description?: string;
  instructions: string;
  model?: string;
  tools?: string[];
  disallowedTools?: string[];
  skills?: string[];
  readOnly?: boolean;
  limits?: AgentLimits;
  /** Why the file could not be read. It is an error only for a flow that uses the agent. */
  problem?: string;
}

/** The steps that `tenuto:name(…)` can name, each with the schema of its arguments. */
export type OperationSignatures = Record<string, { arguments: { shape: object } }>;

/** Gives what `compute` gave before for this key, if it still has that. The result must never be changed. */
export type Remember = <T>(key: string, compute: () => T) => T;

/** What lies around a flow. The compiler asks only for what the flow uses, and for each thing once. */
export interface CompilerHost {
  /** Where two have the same name, the first wins. */
  agentFiles?: () => AgentFile[];
  /** The flow that `@call:name` means in the file `caller`, or a sentence that says why there is none. */
  flow?: (name: string, caller: string) => SourceFile | { problem: string };
  /** The files of definitions under `.tenuto/library/`. */
  library?: () => SourceFile[];
  /** The names of registered OpenAI-compatible endpoints. */
  endpoints?: string[];
  operations?: () => OperationSignatures;
  /** For a program that compiles much the same text again and again, as an editor does. */
  remember?: Remember;
}
