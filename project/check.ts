import { compile, type CompilerHost, type Diagnostic } from '../dsl';
import { UsageError } from './errors';
import { type FlowLookup, readFlow } from './flow-files';
import { compilerHost } from './flows';

/** The problems of all these flows. Those of a flow that several of them call are listed once. */
export function checkFlows(targets: string[], lookup: FlowLookup): Diagnostic[] {
  const host = compilerHost(lookup);
  const all = targets.flatMap((target) => checkFlow(target, lookup, host));
  return [...new Map(all.map((one) => [`${one.line}:${one.column} ${one.kind} ${one.file}`, one])).values()];
}

/** A file that cannot be read, as one problem among those of other files. */
export function unreadable(file: string, { message }: UsageError): Diagnostic {
  return { kind: 'unreadable', severity: 'error', file, line: 1, column: 1, message };
}

function checkFlow(target: string, lookup: FlowLookup, host: CompilerHost): Diagnostic[] {
  try {
    return compile(readFlow(target, lookup), host).diagnostics;
  } catch (error) {
    if (error instanceof UsageError) return [unreadable(target, error)];
    throw error;
  }
}
