import { toolKey } from '../../project/limits/rules';
import type { AgentSpec } from '../../protocol/step';

/** With none of these, a command is one program and its arguments. */
const SHELL_SYNTAX = /[;&|<>()`$\\\n\r]/;

/** What an agent's `tools` list allows. A limit that cannot be enforced, such as `Edit(docs/**)`, allows nothing. */
export class Grants {
  private readonly whole = new Set<string>();
  private readonly patterns: string[] = [];
  private readonly disallowed: string[];

  constructor({ tools = ['*'], disallowedTools }: Pick<AgentSpec, 'tools' | 'disallowedTools'>) {
    this.disallowed = disallowedNames(disallowedTools);
    for (const entry of tools) {
      const [, written = '', limit = '*'] = /^\s*([^()\s]+)\s*(?:\((.*)\))?\s*$/s.exec(entry) ?? [];
      const name = toolKey(written);
      if (limit.trim() === '*') this.whole.add(name);
      else if (name === 'bash' && limit.trim()) this.patterns.push(limit.trim());
    }
  }

  /** The only commands that it may run, if it has such a limit. */
  get commands(): string[] | undefined {
    return this.hasAllOf('bash') ? undefined : this.patterns;
  }

  has(tool: string): boolean {
    const key = toolKey(tool);
    if (this.disallowed.includes(key) || this.disallowed.includes('*')) return false;
    return this.hasAllOf(key) || (key === 'bash' && this.patterns.length > 0);
  }

  allowsCommand(command: string): boolean {
    return this.commands?.some((pattern) => matches(command.trim(), pattern)) ?? true;
  }

  private hasAllOf(tool: string): boolean {
    return this.whole.has('*') || this.whole.has(tool);
  }
}

/** The keys of the tools that are taken away whole. An entry such as `Bash(rm:*)` is checked against each call instead. */
export function disallowedNames(entries: string[] = []): string[] {
  return entries
    .map((entry) => entry.replace(/\(\s*\*?\s*\)\s*$/, '').trim())
    .filter((entry) => !entry.includes('('))
    .map(toolKey);
}

/** `git diff:*` and `git diff *` take any arguments. Any other pattern is the whole command. */
function matches(command: string, pattern: string): boolean {
  const prefix = /^(.+)[: ]\*$/.exec(pattern)?.[1];
  if (prefix === undefined) return command === pattern;
  return `${command} `.startsWith(`${prefix} `) && !SHELL_SYNTAX.test(command);
}
