import type { AgentStep, GuardStep } from '../../dsl/plan';
import { cast } from '../casting';
import type { AgentRequest } from '../effects';
import type { Frame } from '../frame';
import { describeReports, NOTHING, type Outcome } from '../outcome';
import { attempt } from './step';

export function runAgent(step: AgentStep, frame: Frame, previous: Outcome): Promise<Outcome> {
  return attempt(step, frame, (execution, retryOf) =>
    frame.effects.agent({ execution, retryOf, ...brief(step, frame, previous) }),
  );
}

export function runGuard(guard: GuardStep, frame: Frame): Promise<Outcome> {
  const { check, error, ...common } = guard;
  const prompt = ['Verify the following. It passes only if you find that it holds.\n\n', ...check];
  const step: AgentStep = { ...common, kind: 'agent', prompt, context: 'never', verdict: true };
  return attempt(guard, frame, async (execution) => {
    const result = await frame.effects.agent({ execution, ...brief(step, frame, NOTHING) });
    return result.passed || result.fatal || !error ? result : { ...result, error: frame.scope.render(error) };
  });
}

function brief(step: AgentStep, frame: Frame, previous: Outcome): Omit<AgentRequest, 'execution'> {
  const agent = frame.plan.agents[step.agent];
  if (!agent) throw new Error(`the plan does not define the agent ${step.agent}`);
  const wantsContext = step.context === 'always' || (step.context === 'after-jump' && previous.looped);
  const context = wantsContext ? describeReports(previous.reports) : '';
  const tag = previous.looped ? 'previous_pass' : 'previous_step';
  const parts = [
    context && `<${tag}>\n${context}\n</${tag}>`,
    frame.scope.render(step.prompt),
    frame.feedback,
  ];
  return {
    ...(step.using ? cast(step, agent, frame.scope.evaluate(step.using)) : { step, agent }),
    instructions: frame.scope.render(agent.instructions),
    prompt: parts.filter(Boolean).join('\n\n'),
  };
}
