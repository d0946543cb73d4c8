import { isUtf8 } from 'node:buffer';
import type { Value } from '../dsl/compiled-flow';
import type { Result } from '../interpreter';
import { tokenFor } from '../interpreter/large-values';
import type { ReadRequest, ReadResult } from '../interpreter/reads';
import type { StepContext, Turn, TurnRequest } from '../protocol/step';
import { escapeTags, EVENT_TAG } from '../protocol/tags';
import { ValueStore } from '../record/value-store';
import { digest } from '../storage/digest';
import type { WorkerContext } from './context';
import type { WorkerWithFeatures } from './features';
import { type CommandInput, runCommand } from './jobs/command';

/** The start of an error stays in the workflow, for the run's view. */
const ERROR_START = /^[^]{0,2000}/u;
const MATERIAL_TAGS = ['previous_step', 'previous_pass', 'earlier_attempt', 'your_reply'];

type Activity<Input, Output> = (worker: WorkerWithFeatures, input: Input) => Promise<Output>;

/** The activity, given values in place of their tokens. */
export function withValues<Input, Output>(activity: Activity<Input, Output>): Activity<Input, Output> {
  return async (worker, input) => activity(worker, await ValueStore.of(worker.home.blobs).expand(input));
}

/** The workflow escapes the tags in small values. It cannot see those in large ones. */
export function withEscapedValues(activity: Activity<TurnRequest, Turn>): Activity<TurnRequest, Turn> {
  return async (worker, request) => {
    const around = request.persona.base === 'judge' ? ['evidence'] : MATERIAL_TAGS;
    const values = ValueStore.of(worker.home.blobs);
    return activity(worker, await values.expand(request, (value) => escapeTags(value, EVENT_TAG, ...around)));
  };
}

/** For activities that are whole steps. What is large in their results goes by reference. */
export function asSteps<Name extends string>(
  activities: Record<Name, Activity<never, Result>>,
): Record<Name, Activity<{ context: StepContext }, Result>> {
  const steps = Object.entries<Activity<never, Result>>(activities).map(([name, activity]) => [
    name,
    async (worker: WorkerWithFeatures, input: never) =>
      shrunk(worker, await withValues(activity)(worker, input)),
  ]);
  return Object.fromEntries(steps) as Record<Name, Activity<{ context: StepContext }, Result>>;
}

/** Output that is not UTF-8 would be changed by decoding it, so it gets a token that no step can use. */
export async function runCommandStep(worker: WorkerWithFeatures, input: CommandInput): Promise<Result> {
  const result = await withValues(runCommand)(worker, input);
  const { spool, part } = input.context;
  const mayBeBinary = result.output.includes('\ufffd');
  const stdout = mayBeBinary ? worker.home.spool(spool).part(part).read('stdout', 0, Infinity) : undefined;
  if (!stdout || isUtf8(stdout)) return shrunk(worker, result);
  const output = tokenFor({ kind: 'binary', hash: digest(stdout), bytes: stdout.length, preview: '' });
  return { ...(await shrunk(worker, { ...result, output: '' })), output };
}

export function readValue({ home }: WorkerContext, request: ReadRequest): Promise<ReadResult> {
  return ValueStore.of(home.blobs).read(request);
}

export function storeValue({ home }: WorkerContext, value: Value): Promise<Value> {
  return ValueStore.of(home.blobs).shrink(value);
}

async function shrunk({ home }: WorkerContext, { output, error, ...result }: Result): Promise<Result> {
  const values = ValueStore.of(home.blobs);
  const [start = ''] = ERROR_START.exec(error ?? '') ?? [];
  return {
    ...result,
    output: await values.shrink(output),
    error: error && start + (await values.shrink(error.slice(start.length))),
  };
}
