import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  continueAsNew,
  isCancellation,
} from '@temporalio/workflow';
import type { Value } from '../../dsl/compiled-flow';
import { hasToken, isLarge } from '../../interpreter/large-values';
import type { ToolCall, ToolResult, TurnRequest } from '../../protocol/step';
import { addUsage, NO_USAGE, type Usage } from '../../protocol/usage';
import type { AgentInput, AgentResult } from '../../record/agent';
import { actOn, type AgentEnding } from '../../record/agent-state';
import { beginTurn, reopen } from '../../record/agent-steering';
import { activity, causeOf } from '../activity';
import { isHistoryOver, SUGGESTED_SIZE } from '../history-size';
import { inOrder, isIdle, until } from '../ordering';
import { ParentLink } from './parent-link';
import { PersonLink } from './person-link';

/**
 * One agent step. Each model turn is an activity, and so is each tool call that the turn has not made. Its state changes only when one has
 * finished, so it can be stopped at any moment and started again from that state.
 */
export function runAgent(agent: AgentInput): Promise<AgentResult> {
  return inOrder(() => converse(agent));
}

async function converse(agent: AgentInput): Promise<AgentResult> {
  const { state } = agent;
  const parent = new ParentLink(agent);
  const person = new PersonLink(agent);
  for (;;) {
    const ending = await work(agent, parent, person);
    if (!ending) return continueAsNew<typeof runAgent>(agent);
    const output = agent.persona.base === 'judge' ? ending.output : await small(ending);
    // Signals come before results, so every message that the history has is in the inbox by now.
    if (!ending.paused && !ending.interrupted && reopen(state)) continue;

    const result: AgentResult = { ...ending, output, state };
    if (result.passed) return result;
    throw ApplicationFailure.create({
      message: `${agent.name} failed`,
      type: 'AgentFailed',
      details: [result],
    });
  }
}

/** Goes on until the step has an ending, or the history is full. */
async function work(
  agent: AgentInput,
  parent: ParentLink,
  person: PersonLink,
): Promise<AgentEnding | undefined> {
  const { state } = agent;
  const paused = parent.handBack.then((): AgentEnding => ({ passed: true, output: '', paused: true }));
  let ending: AgentEnding | undefined;
  try {
    while (!ending && !isHistoryOver(SUGGESTED_SIZE))
      ending = await Promise.race([paused, advance(agent, parent, person)]);
    if (!ending) await until(() => isIdle() && parent.unsent === 0);
    if (parent.isHandingBack) ending ??= await paused;
    return ending;
  } catch (error) {
    if (isCancellation(error)) {
      await parent.send({ type: 'cancelled', state });
      throw error;
    }
    state.usage = addUsage(state.usage, usageIn(error));
    return { passed: false, output: '', interrupted: true, ...causeOf(error) };
  }
}

/** A turn that fails for good says what its attempts cost. */
function usageIn(error: unknown): Usage {
  const cause = error instanceof ActivityFailure ? error.cause : undefined;
  const usage = cause instanceof ApplicationFailure ? (cause.details?.[0] as Usage | undefined) : undefined;
  return usage ?? NO_USAGE;
}

/** A failed step's fields stay in reach, since the flow adds its error to them. */
async function small({ passed, output }: AgentEnding): Promise<Value> {
  if ((!isLarge(output) && !hasToken(output)) || (!passed && typeof output !== 'string')) return output;
  const storing = (): Promise<Value> => activity('storeValue', output, 'store the reply');
  return CancellationScope.nonCancellable(storing).catch(() => output);
}

/** Runs the last turn's tool calls, or takes the next turn. Returns the step's ending once there is one. */
async function advance(
  agent: AgentInput,
  parent: ParentLink,
  person: PersonLink,
): Promise<AgentEnding | undefined> {
  const { state } = agent;
  const isUnderWay = state.reservedUsd !== undefined;
  if (person.isHeld && !isUnderWay) {
    parent.release();
    await until(() => !person.isHeld || isHistoryOver(SUGGESTED_SIZE));
    return undefined;
  }
  if (state.calls) {
    const results = await callTools(agent, parent, person, state.calls);
    Object.assign(state, { message: { results }, calls: undefined, parts: state.parts + results.length });
    return undefined;
  }
  const remainingUsd = await parent.reserve();
  if (remainingUsd === undefined)
    return { passed: false, output: '', interrupted: true, ...state.grant.refusal };
  if (!isUnderWay) {
    // It may have been paused while it waited for the money.
    if (person.isHeld) return void (state.reservedUsd = undefined);
    state.turnTerminal = person.waitingTerminal;
    if (!state.turnTerminal) beginTurn(state, person.isChat);
  }

  const { name, context, persona: spec, task } = agent;
  const { conversation, message, usage, parts, progress, told, chat, turnTerminal: terminal } = state;
  const request: TurnRequest = {
    ...{ persona: spec, conversation, message, spent: usage, remainingUsd, task, progress },
    context: { ...context, part: parts },
    ...{ told, isChat: chat && true, terminal, hasWaited: state.need?.isOverDailyBudget },
  };
  const turn = await person.during(request.context, () => activity('takeTurn', request, name));
  const ending = actOn(turn, agent);
  if (!ending) parent.release();
  return ending;
}

/** Neighbours that only read run side by side. Any other call waits for all before it, and holds up all after. */
async function callTools(
  { name, context, persona: agent, state }: AgentInput,
  parent: ParentLink,
  person: PersonLink,
  calls: ToolCall[],
): Promise<ToolResult[]> {
  const { conversation = '' } = state;
  const call = async ({ summary, question, blob }: ToolCall, index: number): Promise<ToolResult> => {
    if (blob) return { blob };
    const part = state.parts + index;
    if (question) return { text: await parent.ask(part, question) };
    const request = { context: { ...context, part }, persona: agent, conversation, index, summary };
    return { blob: await activity('callTool', request, `${name}: ${summary}`) };
  };

  const results: Promise<ToolResult>[] = [];
  for (const [index, next] of calls.entries()) {
    const alone = !next.readOnly || next.question !== undefined;
    if (alone) await Promise.all(results);
    if (person.isHeld) await Promise.all([...results, until(() => !person.isHeld)]);
    results.push(call(next, index));
    if (alone) await Promise.all(results);
  }
  return Promise.all(results);
}
