import { z } from 'zod';
import type { ActivityContext } from '../activities/context';
import type { Operation } from '../activities/features';
import type { OperationCall } from '../interpreter/steps/operation';
import { runClientJob } from './client-job/run';
import type { StepClient } from './client-job/step-client';

// The two ways to declare an operation. Either may be cut short and called again, and what it throws fails the step.

export interface FeatureOperation extends Operation {
  /** What the job of a client operation calls. */
  runWithClient?(client: StepClient, call: OperationCall): unknown;
}

type Arguments<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

/** It runs in the worker. `failure` is why the step before it failed, in an arm that handles that. */
export function workerOperation<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (activity: ActivityContext, given: Arguments<Shape>, failure?: string) => unknown,
): FeatureOperation {
  const schema = z.object(shape);
  return {
    arguments: schema,
    run: async (activity, call) => await run(activity, parseArguments(schema, call), call.failure),
  };
}

/** It needs a client, to start or answer runs. It runs in a process of its own, as whoever started the run. */
export function clientOperation<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (client: StepClient, given: Arguments<Shape>) => unknown,
): FeatureOperation {
  const schema = z.object(shape);
  return {
    arguments: schema,
    run: runClientJob,
    runWithClient: (client, call) => run(client, parseArguments(schema, call)),
  };
}

function parseArguments<T>(schema: z.ZodType<T>, call: OperationCall): T {
  const { data, error } = schema.safeParse(call.arguments);
  if (error)
    throw new Error(
      `the arguments of \`tenuto:${call.operation}\` do not have the shape that is needed:\n${z.prettifyError(error)}`,
    );
  return data;
}
