import type { McpStep } from '../compiled-flow';
import { argumentsOf, refuseForm, refusePrompt, type StepSite } from './step-site';

export function mcp(step: StepSite): McpStep {
  const [, server = '', ...rest] = step.item.name.split(':');
  if (rest.length === 0) refuseForm(step, 'mcp:server:tool(argument="…")');
  else refusePrompt(step);
  return { kind: 'mcp', ...step.base, server, tool: rest.join(':'), arguments: argumentsOf(step) };
}
