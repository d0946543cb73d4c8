import { digest } from '../../storage/digest';

/** The lowest limit among model services. */
const MAX_LENGTH = 64;
const SERVER_LENGTH = 24;
const HASH_LENGTH = 8;
const HASHED = new RegExp(`^mcp__.*_[\\da-f]{${HASH_LENGTH}}$`);

/** The name that a model sees. One that had to be changed, or could be read two ways, ends in a hash. */
export function toolName(server: string, tool: string): string {
  const plain = `mcp__${server}__${tool}`;
  if (plain === safe(plain) && plain.length <= MAX_LENGTH && !/__|_$/.test(server)) return plain;
  const hash = digest(`${server}\0${tool}`, HASH_LENGTH);
  return `${`${startOf(server)}__${safe(tool)}`.slice(0, MAX_LENGTH - HASH_LENGTH - 1)}_${hash}`;
}

/** Whether `toolName` may have had to change it. */
export function isHashed(name: string): boolean {
  return HASHED.test(name);
}

/** The name that Claude Code gives it. */
export function wholeName(server: string, tool: string): string {
  return safe(`mcp__${server}__${tool}`);
}

/** What the names of all its tools start with. */
export function startOf(server: string): string {
  return `mcp__${safe(server).slice(0, SERVER_LENGTH)}`;
}

/** `rules` is an agent's `tools`: whole names, `mcp__server`, or the start of a name and `*`. */
export function allowsTool(rules: string[] | undefined, server: string, tool: string): boolean {
  const name = folded(`mcp__${server}__${tool}`);
  const spellings = [name, folded(`mcp__${server}`), folded(toolName(server, tool))];
  const matches = (rule: string): boolean =>
    rule.endsWith('*') ? name.startsWith(folded(rule.slice(0, -1))) : spellings.includes(folded(rule));
  return rules?.some(matches) ?? true;
}

/** Whether any tool of this server could be allowed, so that it is worth starting. */
export function allowsServer(rules: string[] | undefined, server: string): boolean {
  const starts = [`mcp__${server}__`, `${startOf(server)}__`].map(folded);
  const namesOne = (rule: string): boolean => starts.some((start) => folded(rule).startsWith(start));
  return allowsTool(rules, server, '') || rules?.some(namesOne) === true;
}

function safe(name: string): string {
  return name.replace(/[^\w-]/g, '_');
}

function folded(name: string): string {
  return safe(name).toLowerCase();
}
