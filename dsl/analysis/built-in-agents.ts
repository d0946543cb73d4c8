import type { BuiltInAgent } from '../compiled-flow';

export const BUILT_IN_AGENTS: Record<BuiltInAgent, { readOnly: boolean }> = {
  'general-purpose': { readOnly: false },
  Explore: { readOnly: true },
  Plan: { readOnly: true },
  'code-reviewer': { readOnly: true },
  'implementation-architect': { readOnly: true },
  'expert-code-implementer': { readOnly: false },
};

const BY_LOWER_CASE = new Map(
  Object.keys(BUILT_IN_AGENTS).map((name) => [name.toLowerCase(), name as BuiltInAgent]),
);

export function builtInAgent(name: string): BuiltInAgent | undefined {
  return BY_LOWER_CASE.get(name.toLowerCase());
}
