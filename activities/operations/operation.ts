import type { Value } from '../../dsl/plan';
import type { Workplace } from '../context';

export interface Given {
  arguments: Record<string, Value>;
  /** Why the step before it failed, in an arm that handles that. */
  failure?: string;
}

/** Returns the step's output, as JSON data. What it throws fails the step. It may be cut short and called again. */
export type Operation = (place: Workplace, given: Given) => Promise<unknown>;
