import { showRule } from '../../project/limits/rules';
import type { AgentSpec } from '../../protocol/step';
import type { ActivityContext } from '../context';
import { limitsOf } from './agent';
import { fits } from './shell';

/** Why a rule keeps the agent from a skill, under any of its names, if one does. */
export function whyDenied(
  activity: ActivityContext,
  agent: AgentSpec,
  names: (string | undefined)[],
): string | undefined {
  const rule = limitsOf(activity, agent).deny.find(
    ({ tool, specifier = '*' }) => tool === 'skill' && names.some((name) => name && fits(name, specifier)),
  );
  return rule && `${showRule(rule)} forbids it`;
}
