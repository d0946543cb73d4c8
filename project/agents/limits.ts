import { z } from 'zod';
import type { AgentFile } from '../../dsl';
import { UsageError } from '../errors';
import { MODES } from '../limits/claude-settings';
import { parseHooks } from '../limits/hooks';
import { parseRules } from '../limits/rules';

const SEPARATOR = /[\s,]/;
const EVERY_TOOL = /^(\*|all( tools)?)$/i;

/** What an agent file forbids. `valueOf` gives a key's value. Throws a `UsageError` for one that cannot be read. */
export function limitsOf(
  valueOf: (key: string) => unknown,
  file: string,
): Pick<AgentFile, 'tools' | 'disallowedTools' | 'readOnly' | 'limits'> {
  const read = <T>(key: string, schema: z.ZodType<T>, expected: string): T | undefined => {
    const { data, error } = schema.nullish().safeParse(valueOf(key.toLowerCase()));
    if (error) throw new UsageError(`${file}: \`${key}\` must be ${expected}`);
    return data ?? undefined;
  };
  const listOf = (key: string): string | undefined => {
    const value = read(
      key,
      z.union([z.string(), z.array(z.string())]),
      'a list of tools, such as `Read, Grep`',
    );
    return value === undefined ? undefined : [value].flat().join(', ');
  };

  const tools = listOf('tools');
  const disallowedTools = splitRules(listOf('disallowedTools') ?? '');
  parseRules(disallowedTools, { file, root: '' });
  const mode = read('permissionMode', z.enum(MODES), `one of ${MODES.join(', ')}`);
  const hooks = parseHooks(valueOf('hooks'), file);
  const limits = {
    hooks: hooks.length > 0 ? hooks : undefined,
    maxTurns: read('maxTurns', z.coerce.number().int().positive(), 'a whole number above 0'),
    dontAsk: mode === 'dontAsk' || undefined,
    isolation: read('isolation', z.enum(['worktree', 'none']), '`worktree`') === 'worktree' || undefined,
  };
  // Claude Code gives an agent no tools if the key is there and empty.
  const granted = tools ?? (valueOf('tools') === null ? '' : undefined);
  return {
    tools: granted === undefined || EVERY_TOOL.test(granted.trim()) ? undefined : splitRules(granted),
    disallowedTools: disallowedTools.length > 0 ? disallowedTools : undefined,
    readOnly: mode === 'plan' || read('readonly', z.boolean(), '`true` or `false`') || undefined,
    limits:
      disallowedTools.length > 0 || Object.values(limits).some(Boolean) ? { file, ...limits } : undefined,
  };
}

/** At the commas and spaces that are not inside the parentheses of a rule such as `Bash(git add, git commit)`. */
function splitRules(text: string): string[] {
  const rules = [''];
  let depth = 0;
  for (const character of text.replace(/((?:^|,)\s*\w+) +\(/g, '$1(')) {
    depth += Number(character === '(') - Number(character === ')');
    if (depth === 0 && SEPARATOR.test(character)) rules.push('');
    else rules[rules.length - 1] += character;
  }
  return rules.filter(Boolean);
}
