import { listName } from '../../project/claude-service';
import { ANTHROPIC, knownPrice, modelId } from '../../project/models';
import type { Settings } from '../../project/settings/schema';
import type { RunSummary, StepRecord } from '../../protocol/run';
import { subtractUsage, type Usage } from '../../protocol/usage';
import type { RunRecord } from '../../record/run-record';
import type { Charge } from '../../record/spend-log';

/** For what belongs to no step, such as a condition that a model decided. */
const UNKNOWN_MODEL = 'unknown';
/** The run and the log round their sums apart. */
const ROUNDING_USD = 1e-6;

export function isSome({ costUsd, inputTokens }: Usage): boolean {
  return costUsd > ROUNDING_USD || inputTokens > 0;
}

/** Turns usage that the log lacks into charges. A step's falls when the step began, and the rest when the run did. */
export function spread(
  usage: Usage,
  { run, record, logged }: { run: RunSummary; record?: RunRecord; logged: Charge[] },
  settings: Settings,
): Charge[] {
  const common = { run: run.id, flow: run.flow, project: run.project, isImported: true };
  const charges: Charge[] = [];
  let rest = usage;
  for (const step of record ? unloggedSteps(record, logged) : []) {
    const part = least(step.usage ?? { inputTokens: 0, outputTokens: 0, costUsd: step.costUsd }, rest);
    if (!isSome(part)) continue;
    const guessedUsd = isGuess(step, settings) ? part.costUsd : undefined;
    const model = modelId(step.model ?? UNKNOWN_MODEL);
    charges.push({ ...common, at: Date.parse(step.startedAt), model, ...part, guessedUsd });
    rest = subtractUsage(rest, part);
  }
  if (isSome(rest)) charges.push({ ...common, at: Date.parse(run.startedAt), model: UNKNOWN_MODEL, ...rest });
  return charges;
}

/** Those after what was imported before, and before the log took over. */
function unloggedSteps({ input, carried }: RunRecord, logged: Charge[]): StepRecord[] {
  // What a fork has kept, another run has paid for.
  const isFork = input.setting.earlierSpools?.length === 0;
  const isUnlogged = (start: number): boolean =>
    logged.every(({ at, isImported }) => (isImported ? at < start : at > start));
  return (carried.view?.steps ?? []).filter(
    ({ kept, usage, costUsd, startedAt }) =>
      (usage ?? costUsd > 0) && !(kept && isFork) && isUnlogged(Date.parse(startedAt)),
  );
}

/** By today's settings. A program may have stated its own cost. */
function isGuess({ model, runner = ANTHROPIC }: StepRecord, { prices, endpoints }: Settings): boolean {
  if (model === undefined || (runner !== ANTHROPIC && !endpoints[runner])) return false;
  return ![model, listName(model)].some((name) => knownPrice(name, prices, endpoints[runner]));
}

function least(left: Usage, right: Usage): Usage {
  const of = (key: keyof Usage): number => Math.max(0, Math.min(left[key], right[key]));
  return { inputTokens: of('inputTokens'), outputTokens: of('outputTokens'), costUsd: of('costUsd') };
}
