import { BUILT_IN_AGENTS } from '../../dsl/analysis/built-in-agents';
import type { BuiltInAgent } from '../../dsl/compiled-flow';
import { PROGRAMS } from '../../dsl/programs';
import { priceWarning } from '../models';
import { defaultRunner, whyUnavailable } from '../runners';
import type { Workspace } from '../workspace';
import { listAgentFiles } from './read';

export interface AgentInfo {
  name: string;
  kind: 'built-in' | 'file' | 'program' | 'endpoint';
  description: string;
  runner: string;
  available: boolean;
  /** Why it cannot run here. */
  problem?: string;
  warning?: string;
  readOnly?: boolean;
  file?: string;
  model?: string;
  tools?: string[];
  disallowedTools?: string[];
}

export const PURPOSES: Record<BuiltInAgent, string> = {
  'general-purpose': 'Does any task',
  Explore: 'Answers questions on code',
  Plan: 'Plans a change',
  'code-reviewer': 'Reviews a change',
  'implementation-architect': 'Designs an implementation',
  'expert-code-implementer': 'Writes and tests code',
};

/** Every name that a step can use here. An agent file hides any other agent of its name. */
export function listAgents({ cwd, variables, settings }: Workspace): AgentInfo[] {
  const runner = defaultRunner({ variables, settings });
  const files = listAgentFiles(cwd, variables).map(({ instructions, limits, description = '', ...file }) => ({
    ...file,
    kind: 'file' as const,
    description,
    runner,
  }));
  const builtIn = Object.entries(PURPOSES).map(([name, description]) => ({
    name,
    kind: 'built-in' as const,
    description,
    runner,
    ...BUILT_IN_AGENTS[name as BuiltInAgent],
  }));
  const programs = Object.entries(PROGRAMS).map(([name, { npmPackage }]) => ({
    name,
    kind: 'program' as const,
    description: npmPackage,
    runner: name,
  }));
  const endpoints = Object.entries(settings.endpoints).map(([name, endpoint]) => ({
    name,
    kind: 'endpoint' as const,
    description: endpoint.url,
    runner: name,
    model: endpoint.model,
    warning: endpoint.model && priceWarning(endpoint.model, settings.prices, endpoint),
  }));
  const isShown = ({ name }: { name: string }): boolean => !files.some((file) => file.name === name);
  return [
    ...builtIn.filter(isShown),
    ...files,
    ...programs.filter(isShown),
    ...endpoints.filter(isShown),
  ].map((agent: Omit<AgentInfo, 'available'>) => {
    const problem = agent.problem ?? whyUnavailable(agent.runner, { variables, settings });
    return { ...agent, available: problem === undefined, problem };
  });
}
