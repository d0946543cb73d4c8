import { isAdvisory, isHookFor, showHook, TOOL_EVENTS } from './hooks';
import type { Limits } from './read';
import { namesTool, showRule, type ToolRule, wholeRule } from './rules';

export const WEB_TOOL_NAMES = ['WebFetch', 'WebSearch'];

/** The service blocks a domain with all its subdomains, and knows no other wildcard. */
const DOMAIN = /^domain:\s*(?:\*\.)?([a-z\d-]+(?:\.[a-z\d-]+)*)\.?$/i;

/**
 * A web tool runs at the model service, so nothing can come between the model and its call. The service can block
 * domains. Any other limit on the tool is an `obstacle`, and the agent goes without it.
 */
export function webLimit(
  { deny, ask, only, hooks }: Limits,
  tool: string,
): { blocked: string[]; obstacle?: string } {
  const rules = [...deny, ...ask].filter((rule) => namesTool(rule, tool));
  const domainOf = ({ specifier = '' }: ToolRule): string | undefined =>
    DOMAIN.exec(specifier)?.[1]?.toLowerCase();
  const rule = rules.find((one) => !domainOf(one));
  const hook = hooks.find(
    (one) => TOOL_EVENTS.includes(one.event) && !isAdvisory(one) && isHookFor(one, tool),
  );
  const unlisted = only && !wholeRule(only.allow, tool) ? `\`dontAsk\` in ${only.file}` : undefined;
  return {
    blocked: [...new Set(rules.flatMap((one) => domainOf(one) ?? []))],
    obstacle: (rule && showRule(rule)) ?? (hook && showHook(hook)) ?? unlisted,
  };
}
