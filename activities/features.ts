import type { z } from 'zod';
import type { Value } from '../dsl/compiled-flow';
import type { Features } from '../project/features';
import type { ActivityContext, WorkerContext } from './context';
import type { ToolHook } from './tools/tool';

/** A `tenuto:name(…)` step, as its flow calls it. */
export interface OperationCall {
  operation: string;
  arguments: Record<string, Value>;
  /** Why the step before it failed, in an arm that handles that. */
  failure?: string;
}

export interface Operation {
  arguments: z.ZodObject;
  /** Returns the step's output, as JSON data. What it throws fails the step. It may be cut short and called again. */
  run(activity: ActivityContext, call: OperationCall): Promise<unknown>;
}

/** What the features add to a worker. Its entry hands them over. */
export interface WorkerFeatures extends Features {
  operations(): Record<string, Operation>;
  toolHooks: ToolHook[];
}

export interface WorkerWithFeatures extends WorkerContext {
  features: WorkerFeatures;
}
