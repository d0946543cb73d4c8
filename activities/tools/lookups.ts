import type { AgentSpec } from '../../protocol/step';
import { disallowedNames, Grants } from './grants';
import type { Tool, ToolHook } from './tool';

/** A lookup shows what is in files, so it must not be a way round a ban on these. */
const READING = ['read', 'grep'];

/** The features' lookups that this agent may use. */
export function lookupsFor(agent: AgentSpec, hooks: ToolHook[]): Tool[] {
  if (disallowedNames(agent.disallowedTools).some((name) => READING.includes(name))) return [];
  const grants = new Grants(agent);
  return hooks.flatMap(({ lookups = [] }) => lookups).filter(({ name }) => grants.has(name));
}
