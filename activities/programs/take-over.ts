import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentProgram } from '../../dsl/programs';
import { modelsFor } from '../../project/model-choice';
import { HANDED_BACK, withText } from '../../protocol/person-messages';
import type { Turn, TurnRequest } from '../../protocol/step';
import { Terminal } from '../../storage/terminal';
import { type ActivityContext, cancelSignal, detachSignal } from '../context';
import { describeEnd, hasStarted } from '../jobs/job';
import { unmadeTurn } from '../steering/interruption';
import type { ToolHook } from '../tools/tool';
import type { Launch } from './command';
import { ConfinedProgram } from './confined';
import { DRIVERS } from './drivers';
import type { Session } from './session';

const POLL_MS = 100;

/**
 * A person's turn: the program shows its own interface in their terminal. It is a job like any other, with the step's
 * sandbox and limits, because the agent could write what the program loads from its own folder.
 */
export async function takeOverProgram(
  activity: ActivityContext,
  request: TurnRequest & { terminal: string },
  name: AgentProgram,
  hooks: ToolHook[],
): Promise<Turn> {
  const { persona: agent, context, message } = request;
  // Until a step with `continue=` has begun, the conversation is still that of the other step.
  const conversation = 'isFollowUp' in message ? undefined : request.conversation;
  const terminal = new Terminal(activity.home, request.terminal);
  const screen = terminal.screen();
  const job = activity.step.part(`${context.part}-0`);
  if (!conversation || !(screen ?? hasStarted(job))) {
    const problem = conversation
      ? `${name} needs a terminal for its own interface`
      : `${name} has not begun its conversation yet`;
    await terminal.endScreen({ problem });
    return unmadeTurn(activity, request);
  }

  const log = activity.partOf(context);
  log.title(`a person took over ${name}`);
  const launch: Launch = {
    ...{ name, program: DRIVERS[name], agent, hooks, job, log, logStart: 0, prompt: '', screen },
    model: modelsFor(agent, activity.settings)[0],
    session: JSON.parse(conversation) as Session,
    forks: false,
    ...{ spentUsd: 0, remainingUsd: 0, reserveUsd: 0, stallMs: Infinity },
  };
  await terminal.endScreen({ problem: await showInterface(activity, launch, terminal) });
  return unmadeTurn(activity, { ...request, message: withText(message, HANDED_BACK) });
}

/** Until the program exits or the terminal is gone. Returns what went wrong, which is no reason to fail the step. */
async function showInterface(
  activity: ActivityContext,
  launch: Launch,
  terminal: Terminal,
): Promise<string | undefined> {
  const confined = await ConfinedProgram.open(activity, launch);
  const cancelled = cancelSignal();
  let problem: string | undefined;
  try {
    while (terminal.isOpen()) {
      const end = await Promise.race([confined.run(), sleep(POLL_MS)]);
      await confined.serve();
      if (!end) continue;
      if (end.how !== 'exited' || end.code !== 0)
        problem = `${launch.name}: ${launch.job.tail('stderr', 1000).trim() || describeEnd(end)}`;
      break;
    }
  } catch (error) {
    // A worker that shuts down leaves the program running.
    if (detachSignal().aborted && !cancelled.aborted) throw error;
    problem = (error as Error).message;
  }
  await confined.end();
  return problem;
}
