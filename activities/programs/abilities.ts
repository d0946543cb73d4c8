import type { AgentSpec } from '../../protocol/step';

const LOOKING = ['read', 'glob', 'grep', 'webfetch', 'websearch'] as const;
const CHANGING = ['edit', 'write', 'bash'] as const;

/** A tool as flows and agent files name it. Each program has its own names for these. */
export type Ability = (typeof LOOKING)[number] | (typeof CHANGING)[number];

/** A tool that is granted only in part, as in `Bash(git diff:*)`, is not among them. */
export function abilitiesOf({ readOnly, tools }: AgentSpec): Ability[] | undefined {
  if (!readOnly && !tools) return undefined;
  const named = tools?.map((name) => name.toLowerCase().replaceAll('_', ''));
  return [...LOOKING, ...(readOnly ? [] : CHANGING)].filter((ability) => named?.includes(ability) ?? true);
}

export function changesFiles(abilities: Ability[]): boolean {
  return CHANGING.some((ability) => abilities.includes(ability));
}
