import type { StepContext } from './step';

// What a step's sandbox tells its run. A request becomes a question, and the answer comes back as a file.

export const SANDBOX_SIGNAL = 'tenuto:sandbox';

/** Something that only a person may allow. Its `kind` is also the name of its question. */
export type Permission =
  | { kind: 'network'; host: string }
  | { kind: 'sandbox'; problem: string }
  /** A tool call that a rule or a hook (`by`) leaves to a person. */
  | { kind: 'tool'; id: string; call: string; by: string };

export const VERDICTS = ['for this run', 'always', 'no'] as const;

export type Verdict = (typeof VERDICTS)[number];

export type SandboxEvent =
  | { type: 'request' | 'withdraw'; permission: Permission }
  /** Why the sandbox made a command fail, for the step's `message`. */
  | { type: 'blocked'; message: string };

export interface VerdictInput {
  context: StepContext;
  permission: Permission;
  verdict: Verdict;
}

/** Steps that want the same thing share one question, and one answer. */
export function subjectOf(permission: Permission): string {
  if (permission.kind === 'tool') return `tool ${permission.id}`;
  return permission.kind === 'network' ? `network ${permission.host}` : permission.kind;
}
