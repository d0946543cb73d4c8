import type { AgentStep, GuardStep } from '../../dsl/compiled-flow';
import type { AgentRequest } from '../effects';
import type { Frame } from '../frame';
import { NOTHING, type Outcome } from '../outcome';
import { applyUsing } from '../using';
import { promptFor } from './prompt';
import { attempt } from './step';

export function runAgent(step: AgentStep, frame: Frame, previous: Outcome): Promise<Outcome> {
  return attempt(step, frame, async (execution, retryOf) =>
    frame.effects.agent({ execution, retryOf, ...(await brief(step, frame, previous)) }),
  );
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
    instructions: await scope.render(agent.instructions),
    ...asked,
  };
}
