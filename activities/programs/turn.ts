import type { AgentProgram } from '../../dsl/programs';
import type { Turn, TurnRequest } from '../../protocol/step';
import { addUsage, NO_USAGE } from '../../protocol/usage';
import { type ActivityContext, detachSignal, fatal } from '../context';
import type { ToolHook } from '../tools/tool';
import { DRIVERS } from './drivers';
import { type Outcome, runProgram } from './launch';
import { allThatWasAsked, GO_ON, openingFor, textOf } from './prompt';
import type { Session } from './session';
import { backOff, firstAvailableModel } from './waits';
import { sizeOf } from './watcher';

/** How often one turn gets over each kind of setback. A limit is waited out however long it takes. */
const MAX_RETRIES: Partial<Record<Outcome['how'], number>> = {
  limited: Infinity,
  temporary: 20,
  interrupted: 5,
  stalled: 3,
  lost: 1,
};

/**
 * One turn of an agent program. Each invocation has a spool that keeps its outcome, so a later attempt
 * passes through those that have ended, and attaches to the one that has not.
 */
export async function programTurn(
  activity: ActivityContext,
  request: TurnRequest,
  name: AgentProgram,
  hooks: ToolHook[],
): Promise<Turn> {
  const { persona: agent, context, conversation } = request;
  const program = DRIVERS[name];
  const log = activity.partOf(context);
  const past: Outcome['how'][] = [];
  const times = (how: Outcome['how']): number => past.filter((one) => one === how).length;
  let session = conversation ? (JSON.parse(conversation) as Session) : undefined;
  let prompt = session ? textOf(request) : openingFor(program, activity, request);
  let usage = NO_USAGE;

  for (;;) {
    const job = activity.step.part(`${context.part}-${past.length}`);
    // The spools of open runs have this part under its name.
    const { model, logStart } = await job.part('plan').once(() =>
      Promise.resolve({
        model: firstAvailableModel(activity, agent),
        logStart: sizeOf(log.file('stdout')),
      }),
    );
    const launch = {
      ...{ name, program, agent, hooks, job, log, logStart, prompt, model, session },
      spentUsd: request.spent.costUsd + usage.costUsd,
      remainingUsd: request.remainingUsd - usage.costUsd,
      // A model that really thinks for this long gets further the next time.
      stallMs: activity.settings.stallSeconds * 1000 * 2 ** times('stalled'),
    };
    const outcome = await job.once(() => runProgram(activity, launch), detachSignal());
    past.push(outcome.how);
    usage = addUsage(usage, outcome.usage);
    // Until the model responds, the session may not hold the prompt, or not exist.
    if (outcome.hasBegun || outcome.how === 'replied') [session, prompt] = [outcome.session, GO_ON];
    if (outcome.how === 'lost') [session, prompt] = [undefined, openingFor(program, activity, request)];

    const turn = { conversation: session ? JSON.stringify(session) : '', usage, model: outcome.model };
    const later: Turn = {
      ...turn,
      next: 'continue',
      message:
        prompt === GO_ON
          ? { text: GO_ON }
          : session
            ? request.message
            : { text: allThatWasAsked(activity, request) },
    };
    if (outcome.how === 'replied') return { ...turn, next: 'reply', text: outcome.text };
    if (outcome.how === 'stopped') return later;

    const error = `${name}: ${outcome.reason}`;
    // A thrown failure carries no usage, so that is handed in first.
    if (outcome.how === 'fatal' && usage.costUsd > 0) return later;
    if (outcome.how === 'fatal')
      throw fatal(`${error}\nCheck that \`${name}\` is logged in, and works by itself in this folder.`);
    if (times(outcome.how) > (MAX_RETRIES[outcome.how] ?? 0)) return { ...turn, next: 'fail', error };
    if (usage.costUsd >= request.remainingUsd) return later;
    backOff(activity, name, model, outcome, times(outcome.how));
  }
}
