import { showRule } from '../../project/limits/rules';
import type { AgentSpec } from '../../protocol/step';
import type { ActivityContext } from '../context';
import { limitsOf } from './agent';
import { fits } from './shell';

/** Why a rule keeps the agent from a skill, if one does. */
export function whyDenied(activity: ActivityContext, agent: AgentSpec, name: string): string | undefined {
  const rule = limitsOf(activity, agent).deny.find(
    ({ tool, specifier = '*' }) => tool === 'skill' && fits(name, specifier),
  );
  return rule && `${showRule(rule)} forbids it`;
}
