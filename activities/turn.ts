import { isProgram } from '../dsl/programs';
import { modelsFor } from '../project/model-choice';
import { whyUnavailable } from '../project/runners';
import type { Turn, TurnRequest } from '../protocol/step';
import { ActivityContext, detachSignal, fatal } from './context';
import { TurnTab } from './daily-budget/tab';
import type { WorkerWithFeatures } from './features';
import { limitsOf, restricted } from './limits/agent';
import { AsyncHooks } from './limits/async-hooks';
import { unlessStuck } from './models/progress';
import { hasKnownPrice } from './models/service';
import { readTally } from './models/tally';
import { modelTurn } from './models/turn';
import { takeOverProgram } from './programs/take-over';
import { programTurn } from './programs/turn';
import { isInterrupted, unmadeTurn } from './steering/interruption';
import { steered } from './steering/steered-request';
import { withFirstReads } from './tools/first-reads';
import type { ToolHook } from './tools/tool';

/** One turn of an agent, on whatever runs it. */
export async function takeTurn(worker: WorkerWithFeatures, request: TurnRequest): Promise<Turn> {
  const activity = new ActivityContext(worker, request.context);
  const part = activity.partOf(request.context);
  const taken = await part.once(async () => {
    const obstacle = whyUnavailable(request.persona.runner, activity);
    if (obstacle) throw fatal(obstacle);
    const turn = await runTurn(activity, steered(request, part), worker.features.toolHooks);
    activity.step.report({ costUsd: request.spent.costUsd + turn.usage.costUsd });
    return turn;
  }, detachSignal());
  if (taken.next === 'reply' || taken.next === 'fail') await new AsyncHooks(activity).finish();
  return withFirstReads(worker, request, taken);
}

async function runTurn(activity: ActivityContext, request: TurnRequest, hooks: ToolHook[]): Promise<Turn> {
  const { persona, context, message, terminal } = request;
  const { runner } = persona;
  const part = activity.partOf(context);
  if (isProgram(runner) && terminal) {
    const limited = restricted(persona, limitsOf(activity, persona));
    return takeOverProgram(activity, { ...request, persona: limited, terminal }, runner, hooks);
  }
  if ('text' in message) part.prompt(message.text);
  const tab = new TurnTab(activity, activity.partOf(context));
  if (isProgram(runner)) return programTurn(activity, request, runner, hooks, tab);
  // An earlier attempt may have lost its worker in the middle of a request.
  const lost = readTally(part);
  if (lost.inputTokens > tab.logged(part).inputTokens) {
    const model = modelsFor(persona, activity.settings, activity.variables)[0] ?? runner;
    tab.logRequest(part, lost, model, !hasKnownPrice(runner, model, activity));
  }
  if (isInterrupted(part)) return unmadeTurn(activity, request);
  return unlessStuck(activity, request, (next) => modelTurn(activity, next, hooks, tab));
}
