import type { Agent, AgentStep, Effort, Value } from '../dsl/compiled-flow';
import { describe, isObject, ValueError } from './values';

const EFFORTS: Effort[] = ['low', 'medium', 'high', 'xhigh', 'max'];

/** The step and its agent with what `using=` gave: a runner's name, or `{agent, model, effort}`. */
export function applyUsing(step: AgentStep, agent: Agent, data: Value): { step: AgentStep; agent: Agent } {
  const choice = isObject(data) ? data : { agent: data };
  const textOf = (field: string): string | undefined => {
    const value = choice[field] ?? '';
    if (typeof value === 'string') return value.trim() || undefined;
    throw new ValueError(
      `\`using\` needs the name of an agent program or endpoint, and got ${describe(value)}`,
    );
  };
  const written = textOf('effort');
  const effort = EFFORTS.find((one) => one === written);
  if (written && !effort) throw new ValueError(`\`${written}\` is no effort: use ${EFFORTS.join(', ')}`);
  return {
    step: { ...step, model: textOf('model') ?? step.model, effort: effort ?? step.effort },
    agent: { ...agent, runner: textOf('agent') ?? agent.runner },
  };
}
