import { UsageError } from '../errors';

/** Where limits are written. */
export interface Source {
  /** As messages show it. */
  file: string;
  /** The folder that a path with one leading `/` starts from. */
  root: string;
}

/** One of Claude Code's permission rules, such as `Bash(git push *)`. */
export interface ToolRule extends Source {
  text: string;
  /** As `toolKey` spells it. It may have wildcards. */
  tool: string;
  /** What the parentheses hold. A rule without it is for every call of the tool. */
  specifier?: string;
  /** For an entry of `denyRead`: the entries of `allowRead`. Each opens a part again, if it lies inside this one. */
  reopened?: ToolRule[];
}

const RULE = /^([\w*][\w*./:-]*)\s*(?:\((.*)\))?$/s;
/** JSON has no comments, so people put headings among their rules. */
const COMMENT = /^($|#|\/\/\s|[-=_]{2})/;
const EVERYTHING = /^(\*|:\*|domain:\*|)$/;
const OTHER_NAMES = new Map([
  ['multiedit', 'edit'],
  ['ls', 'glob'],
  ['shell', 'bash'],
  ['askhuman', 'askuserquestion'],
]);

export function parseRules(entries: string[], source: Source): ToolRule[] {
  return entries
    .map((entry) => entry.trim())
    .filter((text) => !COMMENT.test(text))
    .map((text) => {
      const [, name, specifier = ''] = RULE.exec(text) ?? [];
      if (name === undefined)
        throw new UsageError(`${source.file}: \`${text}\` is not a rule, such as \`Edit\` or \`Bash(rm *)\``);
      const isWhole = EVERYTHING.test(specifier.trim());
      return { ...source, text, tool: toolKey(name), ...(!isWhole && { specifier: specifier.trim() }) };
    });
}

/** In the form in which Claude Code's and Tenuto's names for one tool are equal. */
export function toolKey(name: string): string {
  const lower = name.toLowerCase();
  if (lower.startsWith('mcp__') || lower.includes('*')) return lower.replace(/[^\w*-]/g, '_');
  const joined = lower.replaceAll('_', '');
  return OTHER_NAMES.get(joined) ?? joined;
}

/** `mcp__server` names each tool of that server. */
export function namesTool({ tool }: ToolRule, name: string): boolean {
  const key = toolKey(name);
  return matchesWildcards(key, tool) || (tool.startsWith('mcp__') && matchesWildcards(key, `${tool}__*`));
}

/** The rule that is for every call of this tool, if there is one. */
export function wholeRule(rules: ToolRule[], name: string): ToolRule | undefined {
  return rules.find((rule) => rule.specifier === undefined && namesTool(rule, name));
}

export function showRule({ text, file }: ToolRule): string {
  return `\`${text}\` in ${file}`;
}

/** A `*` stands for any text. A regular expression could take too long over many of them. */
export function matchesWildcards(text: string, pattern: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return text === pattern;
  let end = first.length;
  for (const piece of middle) {
    const start = text.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && end <= text.length - last.length;
}
