import { ApplicationFailure, continueAsNew, isCancellation, workflowInfo } from '@temporalio/workflow';
import type { ToolCall, ToolResult, Turn } from '../../protocol/step';
import { addUsage } from '../../protocol/usage';
import type { AgentInput, AgentResult } from '../messages';
import { activity, causeOf } from '../schedule';
import { Parent } from './parent';
import { readReply } from './reply';

const MAX_REPAIRS = 2;
const MAX_STUMBLES = 10;

type Ending = Omit<AgentResult, 'state'>;

/**
 * One agent step. Each model turn and each tool call is an activity. Its state changes only when one has
 * finished, so it can be stopped at any moment and started again from that state.
 */
export async function runAgent(agent: AgentInput): Promise<AgentResult> {
  const { state } = agent;
  const parent = new Parent(agent);
  const paused = parent.pause.then((): Ending => ({ passed: true, output: '', paused: true }));
  let ending: Ending | undefined;
  try {
    while (!ending && !workflowInfo().continueAsNewSuggested)
      ending = await Promise.race([paused, advance(agent, parent)]);
  } catch (error) {
    if (isCancellation(error)) {
      await parent.tell({ type: 'cancelled', state });
      throw error;
    }
    ending = { passed: false, output: '', interrupted: true, ...causeOf(error) };
  }
  if (!ending) return continueAsNew<typeof runAgent>(agent);

  const result: AgentResult = { ...ending, state };
  if (result.passed) return result;
  throw ApplicationFailure.create({
    message: `${agent.name} failed`,
    type: 'AgentFailed',
    details: [result],
  });
}

/** Runs the last turn's tool calls, or takes the next turn. Returns the step's ending once there is one. */
async function advance(agent: AgentInput, parent: Parent): Promise<Ending | undefined> {
  const { state } = agent;
  if (state.calls) {
    const results = await callTools(agent, parent, state.calls);
    Object.assign(state, { message: { results }, calls: undefined, parts: state.parts + results.length });
    return undefined;
  }
  await parent.funding();
  if (state.grant.refusal) return { passed: false, output: '', interrupted: true, ...state.grant.refusal };

  const { name, context, persona } = agent;
  const { conversation, message, usage, grant, parts } = state;
  const request = { persona, conversation, message, spent: usage, remainingUsd: grant.remainingUsd };
  return actOn(await activity('takeTurn', { ...request, context: { ...context, part: parts } }, name), agent);
}

function actOn(turn: Turn, { state, expectation }: AgentInput): Ending | undefined {
  state.conversation = turn.conversation;
  state.model = turn.model;
  state.usage = addUsage(state.usage, turn.usage);
  state.parts++;
  state.stumbles = turn.next === 'continue' ? state.stumbles + 1 : 0;
  state.message = turn.next === 'continue' ? turn.message : { results: [] };
  switch (turn.next) {
    case 'fail':
      return { passed: false, output: '', error: turn.error };
    case 'tools':
      state.calls = turn.calls;
      return undefined;
    case 'continue':
      if (state.stumbles <= MAX_STUMBLES) return undefined;
      return {
        passed: false,
        output: '',
        error: `${state.stumbles} turns in a row were cut off or could not be used`,
      };
    case 'reply': {
      const reply = readReply(turn.text, expectation);
      if (!('problems' in reply)) return reply;
      const problems = reply.problems.join('; ');
      if (state.repairs++ >= MAX_REPAIRS) {
        return {
          passed: false,
          output: turn.text,
          error: `the reply does not have the shape that the flow needs: ${problems}`,
        };
      }
      state.message = {
        text: `That reply cannot be used: ${problems}. Send it again, as JSON alone that fits the schema.`,
      };
      return undefined;
    }
  }
}

/** Neighbours that only read run side by side. Any other call waits for all before it, and holds up all after. */
async function callTools(
  { name, context, persona, state }: AgentInput,
  parent: Parent,
  calls: ToolCall[],
): Promise<ToolResult[]> {
  const { conversation = '' } = state;
  const call = async ({ summary, question }: ToolCall, index: number): Promise<ToolResult> => {
    const part = state.parts + index;
    if (question) return { text: await parent.ask(part, question) };
    const request = { context: { ...context, part }, persona, conversation, index, summary };
    return { blob: await activity('callTool', request, `${name}: ${summary}`) };
  };

  const results: Promise<ToolResult>[] = [];
  for (const [index, next] of calls.entries()) {
    const alone = !next.readOnly || next.question !== undefined;
    if (alone) await Promise.all(results);
    results.push(call(next, index));
    if (alone) await Promise.all(results);
  }
  return Promise.all(results);
}
