import type { Value } from '../dsl/compiled-flow';
import type { Failure } from '../protocol/failure';
import type { Lane } from './lane';
import { asText, isObject } from './values';

/** What a step said, as a later agent or a person is shown it. */
export interface Report {
  name: string;
  output: Value;
  error?: string;
  /** An agent wrote it, so it may be read as Markdown. */
  isProse?: boolean;
  /** The executions that it comes from. */
  sources?: string[];
  /** Set if `output` is what a person said at that step: an answer, or a note beside a decision. */
  said?: { at: string; isCaptured: boolean };
}

/** How a node ended. It is handed to whatever comes next. */
export interface Outcome {
  status: 'passed' | 'failed' | 'rejected';
  output: Value;
  failure?: Failure;
  /** Set when `output` is only handed on. A capture keeps this instead: a checkpoint's note, or empty text. */
  captured?: Value;
  /** The context for the next agent or question. */
  reports: Report[];
  /** Of a group's branches, or a block's items. */
  branches?: Outcome[];
  /** An arm is dealing with this failure, so it no longer ends sequences. */
  handled?: boolean;
  /** The id of the label that control is on its way back to. */
  jumpTo?: string;
  /** It came back through a jump. */
  looped?: boolean;
  /** Runs the node again, for a person who asked for a retry. */
  redo?: (note: string, lane: Lane) => Promise<Outcome>;
}

/** What comes before the first step. */
export const NOTHING: Outcome = { status: 'passed', output: '', reports: [] };

export function passed(name: string, output: Value): Outcome {
  return { status: 'passed', output, reports: [{ name, output }] };
}

export function failed(name: string, error: string, output: Value = ''): Outcome {
  return {
    status: 'failed',
    output,
    failure: { step: name, message: error },
    reports: [{ name, output, error }],
  };
}

/** For a node with no output of its own: the one before it stays the context. */
export function passThrough({ output, reports, looped, redo }: Outcome): Outcome {
  return { status: 'passed', output, captured: '', reports, looped, redo };
}

/** Applies `finish` to an outcome now, and to each one that a redo puts in its place. */
export function onEveryTry(outcome: Outcome, finish: (outcome: Outcome) => Outcome): Outcome {
  const { redo } = outcome;
  return finish({
    ...outcome,
    redo: redo && (async (note, lane) => onEveryTry(await redo(note, lane), finish)),
  });
}

export function isUnhandledFailure(outcome: Outcome): boolean {
  return outcome.status !== 'passed' && !outcome.handled;
}

/** Joins branches or items. A rejection counts as one only if nothing else went wrong. */
export function joined(branches: Outcome[]): Outcome {
  const worst =
    branches.find(({ status }) => status === 'failed') ??
    branches.find(({ status }) => status === 'rejected');
  return {
    status: worst?.status ?? 'passed',
    output: branches.map(valueOf),
    failure: worst?.failure,
    reports: [...new Set(branches.flatMap(({ reports }) => reports))],
    branches,
  };
}

/** What a variable holds. After a failure, that is the output and the error. */
export function valueOf({ captured, output, failure }: Outcome): Value {
  if (captured !== undefined) return captured;
  if (!failure || Array.isArray(output)) return output;
  if (isObject(output)) return { error: failure.message, ...output };
  return withError(output, failure.message);
}

export function sourcesOf({ reports }: Outcome): string[] {
  return reports.flatMap(({ sources = [] }) => sources);
}

export function isProse({ reports }: Outcome): boolean {
  return reports.length > 0 && reports.every((report) => report.isProse);
}

export function describeReports(reports: Report[]): string {
  const said = reports
    .map(({ name, output, error }) => ({ name, error, text: withError(output, error) }))
    .filter(({ text }) => text !== '');
  const [only] = said;
  if (only && said.length === 1 && only.error === undefined) return only.text;
  return said.map(({ name, error, text }) => `## ${name}${error ? ' (failed)' : ''}\n${text}`).join('\n\n');
}

function withError(output: Value, error = ''): string {
  const text = asText(output);
  return text.includes(error) ? text : [text, error].filter(Boolean).join('\n');
}
