import { setTimeout as sleep } from 'node:timers/promises';
import { chartOf } from '../../../display/chart';
import { valueText } from '../../../display/words';
import {
  type CompiledFlow,
  isActive,
  type Run,
  type RunHandle,
  type StepRecord,
  type Tenuto,
} from '../../../index';
import type { RunUpdate } from '../../shapes';

const RESUME_POLL_MS = 400;
const OUTPUT_CHARS = 100_000;

/** Follows a run to its end, and again whenever it is resumed or its id is used anew. */
export async function* runUpdates(
  tenuto: Tenuto,
  id: string,
  signal: AbortSignal,
): AsyncGenerator<RunUpdate | undefined> {
  for (let handle = await tenuto.find(id); !signal.aborted; handle = await tenuto.find(handle.id)) {
    const endedAt = yield* untilEnded(handle, tenuto.services.uiUrl(handle.id), signal);
    while (endedAt && (await handle.summary()).endedAt === endedAt) {
      yield;
      await sleep(RESUME_POLL_MS);
    }
  }
}

/** Returns when it ended, or nothing if another run has taken its id before that was seen. */
async function* untilEnded(
  handle: RunHandle,
  temporalUrl: string | null,
  signal: AbortSignal,
): AsyncGenerator<RunUpdate | undefined, string | null | undefined> {
  const known = new Map<string, StepRecord>();
  let flow: CompiledFlow | undefined;
  let sent: string | undefined;
  let last: Run | undefined;
  for await (const whole of handle.watch({ signal, unattended: true })) {
    if (last && last.startedAt !== whole.startedAt) return undefined;
    last = whole;
    let opening: RunUpdate['opening'];
    // A run that was started by name has its compiled flow a moment later.
    if (!flow && ((flow = await handle.plan()) || sent === undefined)) {
      opening = { drawing: flow && { body: flow.body, chart: chartOf(flow) }, temporalUrl };
      known.clear();
    }
    const steps = whole.steps.filter((step) => !looksSame(known.get(step.id), step));
    for (const step of steps) known.set(step.id, step);
    const run = withoutSteps(whole);
    const now = JSON.stringify(run);
    yield opening || steps.length > 0 || now !== sent ? { opening, run, steps } : undefined;
    sent = now;
  }
  return last?.endedAt;
}

/** The page counts a running step's time itself. */
function looksSame(before: StepRecord | undefined, step: StepRecord): boolean {
  const look = (one: StepRecord): string => JSON.stringify(isActive(one) ? { ...one, ms: 0 } : one);
  return before === step || (before !== undefined && look(before) === look(step));
}

function withoutSteps({ steps, vars, ...run }: Run): RunUpdate['run'] {
  const text = valueText(run.output);
  const rest = '\n… (`tenuto status` has the rest)';
  return text.length > OUTPUT_CHARS ? { ...run, output: text.slice(0, OUTPUT_CHARS) + rest } : run;
}
