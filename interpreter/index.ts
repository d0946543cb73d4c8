import type { CompiledFlow, Value } from '../dsl/compiled-flow';
import type { Failure } from '../protocol/failure';
import type { Effects } from './effects';
import type { Frame, RunOptions } from './frame';
import { Halt } from './halt';
import { Lane } from './lane';
import { NOTHING, type Outcome } from './outcome';
import { Reader } from './reader';
import { runNode } from './run-node';
import { Scope } from './scope';

export type * from './effects';
export type { RunOptions } from './frame';

export interface Ending {
  status: 'completed' | 'failed' | 'rejected';
  output: Value;
  error: Failure | null;
}

export interface Interpretation {
  /** Rejects only with what an effect threw. */
  ending: Promise<Ending>;
  /** What has been captured so far. */
  variables(): Record<string, Value>;
  /** It changes whenever they do. */
  variablesVersion(): number;
}

export function interpret(flow: CompiledFlow, effects: Effects, options: RunOptions): Interpretation {
  const scope = Scope.of(flow, options.params, new Reader(effects), options.event);
  const frame: Frame = {
    flow,
    effects,
    options,
    scope,
    lane: new Lane(),
    serialQueues: new Map(),
    isAbandoned: () => false,
    run: runNode,
  };
  const ending = runNode(flow.body, frame, NOTHING).then(endingOf, (error: unknown) => {
    if (error instanceof Halt) return endingOf(error.outcome);
    throw error;
  });
  return { ending, variables: () => scope.variables(), variablesVersion: () => scope.version };
}

export function missingParams(flow: CompiledFlow, given: Record<string, string>): CompiledFlow['params'] {
  return flow.params.filter((param) => param.default === undefined && !Object.hasOwn(given, param.name));
}

function endingOf({ status, output, failure }: Outcome): Ending {
  return { status: status === 'passed' ? 'completed' : status, output, error: failure ?? null };
}
