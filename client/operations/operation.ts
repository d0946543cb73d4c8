import type { Value } from '../../dsl/plan';
import type { Tenuto } from '../tenuto';

/** Returns the step's output, as JSON data. What it throws fails the step. */
export type ClientOperation = (tenuto: Tenuto, given: Record<string, Value>) => unknown;
