import type { AgentSpec } from '../../protocol/step';
import { disallowedNames } from '../tools/grants';

const LOOKING = ['read', 'glob', 'grep', 'webfetch', 'websearch'] as const;
const CHANGING = ['edit', 'write', 'bash'] as const;

/** A tool as flows and agent files name it. Each program has its own names for these. */
export type Ability = (typeof LOOKING)[number] | (typeof CHANGING)[number];

export type Limits = Pick<AgentSpec, 'readOnly' | 'tools' | 'disallowedTools'>;

/** A tool that is granted only in part, as in `Bash(git diff:*)`, is not among them. */
export function abilitiesOf(agent: Limits): Ability[] | undefined {
  const { readOnly, tools, disallowedTools } = agent;
  if (!readOnly && !tools && !disallowedTools) return undefined;
  const named = tools?.map((name) => name.toLowerCase().replaceAll('_', ''));
  return [...LOOKING, ...(readOnly ? [] : CHANGING)].filter(
    (ability) => (named?.includes(ability) ?? true) && !disallowedAbilities(agent).includes(ability),
  );
}

export function disallowedAbilities({ disallowedTools }: Limits): Ability[] {
  const named = disallowedNames(disallowedTools).map((name) => name.replaceAll('_', ''));
  return [...LOOKING, ...CHANGING].filter((ability) => named.includes(ability) || named.includes('*'));
}

/** For a program whose shell is also its way to edit and write. */
export function mayWriteByShell(agent: Limits): boolean {
  const isForbidden = disallowedAbilities(agent).some((ability) => ability === 'edit' || ability === 'write');
  return !isForbidden && changesFiles(abilitiesOf(agent) ?? [...CHANGING]);
}

export function changesFiles(abilities: Ability[]): boolean {
  return CHANGING.some((ability) => abilities.includes(ability));
}
