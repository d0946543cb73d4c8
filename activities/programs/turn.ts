import type { AgentProgram } from '../../dsl/programs';
import type { Message, Turn, TurnRequest } from '../../protocol/step';
import { addUsage, type Need, NO_USAGE, wantedUsd } from '../../protocol/usage';
import { type ActivityContext, detachSignal, fatal } from '../context';
import type { TurnTab } from '../daily-budget/tab';
import { limitsOf, restricted } from '../limits/agent';
import { isWait } from '../models/rate-limits';
import { isInterrupted } from '../steering/interruption';
import type { ToolHook } from '../tools/tool';
import { DRIVERS } from './drivers';
import { type Outcome, runProgram } from './launch';
import { allThatWasAsked, GO_ON, openingFor, textOf } from './prompt';
import { divide, programNeed } from './reserve';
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
  tab: TurnTab,
): Promise<Turn> {
  const { persona, context, conversation } = request;
  const agent = restricted(persona, limitsOf(activity, persona));
  const program = DRIVERS[name];
  const log = activity.partOf(context);
  const past: Outcome['how'][] = [];
  const times = (how: Outcome['how']): number => past.filter((one) => one === how).length;
  let session = conversation ? (JSON.parse(conversation) as Session) : undefined;
  let prompt = session ? textOf(request) : await openingFor(program, activity, request);
  let usage = NO_USAGE;
  let lastModel: string | undefined;

  const need = (model: string = name): Need => programNeed(model, session, activity.settings);
  const standing = (model: string | undefined): Pick<Turn, 'conversation' | 'usage' | 'model' | 'need'> => ({
    conversation: session ? JSON.stringify(session) : '',
    usage,
    model: model ?? name,
    need: need(model),
  });
  const message = (): Message => {
    if (prompt === GO_ON) return { text: GO_ON };
    return session ? request.message : { text: allThatWasAsked(activity, request) };
  };

  try {
    for (;;) {
      const job = activity.step.part(`${context.part}-${past.length}`);
      // The spools of open runs have this part under its name.
      const { model, logStart } = await job.part('plan').once(() =>
        Promise.resolve({
          model: firstAvailableModel(activity, agent),
          logStart: sizeOf(log.file('stdout')),
        }),
      );
      const slice = divide(request.remainingUsd - usage.costUsd, need(model));
      const unmade = (): Turn => ({
        ...standing(model),
        next: 'continue',
        message: message(),
        isShort: true,
      });
      if ((slice.remainingUsd <= 0 || isInterrupted(log)) && !job.has('begun')) return unmade();
      const forks = session !== undefined && prompt !== GO_ON && 'isFollowUp' in request.message;
      const launch = {
        ...{ name, program, agent, hooks, job, log, logStart, prompt, model, session, forks },
        spentUsd: request.spent.costUsd + usage.costUsd,
        ...slice,
        // A model that really thinks for this long gets further the next time.
        stallMs: activity.settings.stallSeconds * 1000 * 2 ** times('stalled'),
      };
      const requestUsd = need(model).inputUsd > 0 ? wantedUsd(need(model)) : 0;
      const hold = job.has('begun') ? tab.hold(requestUsd) : await tab.admit(requestUsd);
      if (!hold) return { ...unmade(), need: tab.unmet(need(model)) };
      const outcome = await job
        .once(() => runProgram(activity, launch, tab, hold), detachSignal())
        .finally(hold.release);
      past.push(outcome.how);
      lastModel = outcome.model;
      usage = addUsage(usage, outcome.usage);
      // Until the model responds, the session may not hold the prompt, or not exist.
      if (outcome.hasBegun || outcome.how === 'replied') [session, prompt] = [outcome.session, GO_ON];
      if (outcome.how === 'lost')
        [session, prompt] = [undefined, await openingFor(program, activity, request)];

      const turn = { ...standing(model), model: outcome.model };
      const later = { ...turn, next: 'continue', message: message() } as const;
      if (outcome.how === 'replied') return { ...turn, next: 'reply', text: outcome.text };
      if (outcome.how === 'stopped') return { ...later, isShort: usage.costUsd > 0 || isInterrupted(log) };

      const error = `${name}: ${outcome.reason}`;
      // A thrown failure carries no usage, so that is handed in first.
      if (outcome.how === 'fatal' && usage.costUsd > 0) return later;
      if (outcome.how === 'fatal')
        throw fatal(`${error}\nCheck that \`${name}\` is logged in, and works by itself in this folder.`);
      if (times(outcome.how) > (MAX_RETRIES[outcome.how] ?? 0)) return { ...turn, next: 'fail', error };
      backOff(activity, name, model, outcome, times(outcome.how));
    }
  } catch (error) {
    if (!isWait(error) || usage.costUsd === 0) throw error;
    // A step that is cancelled while it waits reports nothing, so the next turn does the waiting.
    return {
      ...standing(lastModel),
      next: 'continue',
      message: message(),
      isShort: past.at(-1) === 'limited',
    };
  }
}
