import { isProgram, obstacleTo } from '../project/runners';
import type { Turn, TurnRequest } from '../protocol/step';
import { detachSignal, fatal, type Host, Workplace } from './context';
import { modelTurn } from './models/turn';
import { programTurn } from './programs/turn';

/** One turn of an agent, on whatever runs it. */
export function takeTurn(host: Host, request: TurnRequest): Promise<Turn> {
  const place = new Workplace(host, request.context);
  return place.partOf(request.context).once(async () => {
    const { runner } = request.persona;
    const obstacle = obstacleTo(runner, place);
    if (obstacle) throw fatal(obstacle);
    if ('text' in request.message) place.partOf(request.context).prompt(request.message.text);
    const turn = await (isProgram(runner) ? programTurn(place, request, runner) : modelTurn(place, request));
    place.step.report({ costUsd: request.spent.costUsd + turn.usage.costUsd });
    return turn;
  }, detachSignal());
}
