import { compile, type Diagnostic, type Surroundings } from '../dsl';
import { UsageError } from './errors';
import { readFlow } from './flow-files';
import { surroundingsOf } from './flows';

/** The problems of all these flows. Those of a flow that several of them call are listed once. */
export function checkFlows(targets: string[], cwd: string): Diagnostic[] {
  const surroundings = surroundingsOf(cwd);
  const all = targets.flatMap((target) => checkFlow(target, cwd, surroundings));
  return [...new Map(all.map((one) => [`${one.line}:${one.column} ${one.kind} ${one.file}`, one])).values()];
}

/** A file that cannot be read, as one problem among those of other files. */
export function unreadable(file: string, { message }: UsageError): Diagnostic {
  return { kind: 'unreadable', severity: 'error', file, line: 1, column: 1, message };
}

function checkFlow(target: string, cwd: string, surroundings: Surroundings): Diagnostic[] {
  try {
    return compile(readFlow(target, cwd), surroundings).diagnostics;
  } catch (error) {
    if (error instanceof UsageError) return [unreadable(target, error)];
    throw error;
  }
}
