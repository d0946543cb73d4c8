import { ApplicationFailure, continueAsNew, isCancellation, workflowInfo } from '@temporalio/workflow';
import type { Result } from '../../interpreter';
import type { PartContext, ToolCall, ToolResult, Turn } from '../../protocol/step';
import { addUsage } from '../../protocol/usage';
import { activity, causeOf } from '../schedule';
import type { AgentInput, AgentResult } from '../messages';
import { Parent } from './parent';
import { readReply } from './reply';

const MAX_REPAIRS = 2;
const MAX_STUMBLES = 10;

/** One agent step. Each model turn and each tool call is an activity. */
export async function runAgent(agent: AgentInput): Promise<AgentResult> {
  const parent = new Parent(agent);
  let result: Result | undefined;
  try {
    while (!result && !workflowInfo().continueAsNewSuggested) result = await advance(agent, parent);
  } catch (error) {
    if (isCancellation(error)) {
      await parent.reportSpending(false);
      throw error;
    }
    result = { passed: false, output: '', ...causeOf(error) };
  }
  if (!result) return continueAsNew<typeof runAgent>(agent);

  const { usage, conversation, model } = agent.state;
  const ending: AgentResult = { ...result, usage, conversation, model };
  if (ending.passed) return ending;
  throw ApplicationFailure.create({
    message: `${agent.name} failed`,
    type: 'AgentFailed',
    details: [ending],
  });
}

/** Takes one turn and acts on it. Returns the step's result once there is one. */
async function advance(agent: AgentInput, parent: Parent): Promise<Result | undefined> {
  const { state, expectation } = agent;
  await parent.funding();
  if (state.grant.refusal) return { passed: false, output: '', ...state.grant.refusal };

  const turn = await takeTurn(agent);
  state.stumbles = turn.next === 'continue' ? state.stumbles + 1 : 0;
  switch (turn.next) {
    case 'fail':
      return { passed: false, output: '', error: turn.error };
    case 'tools':
      state.message = { results: await callTools(agent, parent, turn.conversation, turn.calls) };
      return undefined;
    case 'continue':
      state.message = turn.message;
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

async function takeTurn(agent: AgentInput): Promise<Turn> {
  const { name, persona, state } = agent;
  const { conversation, message, usage, grant } = state;
  const request = {
    context: nextPart(agent),
    persona,
    conversation,
    message,
    spent: usage,
    remainingUsd: grant.remainingUsd,
  };
  const turn = await activity('takeTurn', request, name);
  Object.assign(state, {
    conversation: turn.conversation,
    model: turn.model,
    usage: addUsage(usage, turn.usage),
  });
  return turn;
}

/** Neighbours that only read run side by side. Any other call waits for all before it, and holds up all after. */
async function callTools(
  agent: AgentInput,
  parent: Parent,
  conversation: string,
  calls: ToolCall[],
): Promise<ToolResult[]> {
  const { name, persona } = agent;
  const call = async ({ summary, question }: ToolCall, index: number): Promise<ToolResult> => {
    if (question) return { text: await parent.ask(question) };
    const request = { context: nextPart(agent), persona, conversation, index, summary };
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

function nextPart({ context, state }: AgentInput): PartContext {
  return { ...context, part: state.parts++ };
}
