import type { AgentStep, GuardStep } from '../../dsl/compiled-flow';
import { continuationOf, extended } from '../conversation';
import type { AgentRequest } from '../effects';
import { renderForModel } from '../event';
import type { Frame } from '../frame';
import { NOTHING, type Outcome } from '../outcome';
import { applyUsing } from '../using';
import { promptFor } from './prompt';
import { attempt } from './step';

export function runAgent(step: AgentStep, frame: Frame, previous: Outcome): Promise<Outcome> {
  const { scope, effects } = frame;
  const earlier = step.continues === undefined ? undefined : scope.conversationOf(step.continues);
  const continues = earlier && continuationOf(earlier);
  scope.keepConversation(step.capture, earlier);
  return attempt(step, frame, async (execution, retryOf) => {
    const request = { execution, retryOf, continues, ...(await brief(step, frame, previous)) };
    request.slashCommand ??= earlier?.slashCommand;
    const result = await effects.agent(request);
    const conversation = extended(earlier, request, result);
    // The name that it continued moves on too, so the next pass of a loop knows what this one tried.
    for (const name of [step.continues, step.capture]) scope.keepConversation(name, conversation);
    return result;
  });
}

export function runGuard(guard: GuardStep, frame: Frame): Promise<Outcome> {
  const { check, error, ...common } = guard;
  const prompt = ['Verify the following. It passes only if you find that it holds.\n\n', ...check];
  const step: AgentStep = { ...common, kind: 'agent', prompt, context: 'never', verdict: true };
  return attempt(guard, frame, async (execution) => {
    const result = await frame.effects.agent({ execution, ...(await brief(step, frame, NOTHING)) });
    return result.passed || result.fatal || !error
      ? result
      : { ...result, error: await frame.scope.render(error) };
  });
}

async function brief(
  step: AgentStep,
  frame: Frame,
  previous: Outcome,
): Promise<Omit<AgentRequest, 'execution'>> {
  const { scope } = frame;
  const { reader } = scope;
  const agent = frame.flow.agents[step.agent];
  if (!agent) throw new Error(`the compiled flow does not define the agent ${step.agent}`);
  const asked = await promptFor(step, frame, previous);
  const using = step.using && (await reader.read('asData', await scope.evaluate(step.using)));
  return {
    ...(using === undefined ? { step, agent } : applyUsing(step, agent, using)),
    instructions: await renderForModel(agent.instructions, scope),
    ...asked,
  };
}
