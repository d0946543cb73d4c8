import { isProgram } from '../dsl/programs';
import { whyUnavailable } from '../project/runners';
import type { Turn, TurnRequest } from '../protocol/step';
import { ActivityContext, detachSignal, fatal } from './context';
import type { WorkerWithFeatures } from './features';
import { unlessStuck } from './models/progress';
import { modelTurn } from './models/turn';
import { programTurn } from './programs/turn';

/** One turn of an agent, on whatever runs it. */
export function takeTurn(worker: WorkerWithFeatures, request: TurnRequest): Promise<Turn> {
  const activity = new ActivityContext(worker, request.context);
  return activity.partOf(request.context).once(async () => {
    const { runner } = request.persona;
    const obstacle = whyUnavailable(runner, activity);
    if (obstacle) throw fatal(obstacle);
    if ('text' in request.message) activity.partOf(request.context).prompt(request.message.text);
    const turn = await (isProgram(runner)
      ? programTurn(activity, request, runner, worker.features.toolHooks)
      : unlessStuck(activity, request, (next) => modelTurn(activity, next, worker.features.toolHooks)));
    activity.step.report({ costUsd: request.spent.costUsd + turn.usage.costUsd });
    return turn;
  }, detachSignal());
}
