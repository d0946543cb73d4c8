import { basename } from 'node:path';
import { type Command, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { matchesWildcards } from '../../project/limits/rules';

/** These run the command that follows their own options. */
const WRAPPERS = new Set(
  `builtin busybox bunx chronic command doas env exec flock ionice nice noglob nohup npx setsid stdbuf sudo time
   timeout uvx watch xargs`.split(/\s+/),
);
const SHELLS = /^(ba|da|z|k)?sh$/;
const GIT_OPTION_WITH_VALUE = /^(-[Cc]|--(git-dir|work-tree|namespace))$/;
const EXPANSIONS = ['SimpleExpansion', 'ParameterExpansion', 'CommandExpansion', 'BraceExpansion', 'Glob'];
const OPERATOR = /[|;&<>]/;
const MAX_DEPTH = 8;
/** The parser gives these through getters, which a walk over its nodes' own fields would miss. */
const LAZY_FIELDS = [
  'parts',
  'script',
  'expression',
  'initialize',
  'test',
  'update',
  'value',
  'index',
  'body',
];

/** What a shell script does, as far as its text tells. */
export class Script {
  /** The words of each simple command, as written. */
  readonly written: string[][] = [];
  /** The same by their programs' plain names, with the commands that wrappers run. */
  readonly commands: string[][] = [];
  /** The text of each statement, pipeline and command. */
  readonly stretches: string[] = [];
  readonly inputs: string[] = [];
  readonly outputs: string[] = [];
  /** Why it may run more than `commands` has. */
  doubt?: string;

  constructor(text: string) {
    this.read(text, 0);
  }

  /** Whether any part of it fits the pattern of a `Bash(…)` rule. */
  has(pattern: string): boolean {
    const texts = [...this.written, ...this.commands].map((words) => words.join(' '));
    if (texts.some((text) => fits(text, pattern))) return true;
    const tight = (text: string): string => text.replace(/ ?([|;&<>]) ?/g, '$1');
    if (OPERATOR.test(pattern)) return this.stretches.some((text) => fits(tight(text), tight(pattern)));
    const unquoted = pattern.replace(/["']/g, '');
    return unquoted !== pattern && texts.some((text) => fits(text, unquoted));
  }

  private read(text: string, depth: number): void {
    if (depth > MAX_DEPTH) return void (this.doubt ??= 'it is nested too deeply');
    const seen = new Set<unknown>();
    const pending: unknown[] = [parse(text)];
    while (pending.length > 0) {
      const node = pending.pop();
      if (typeof node !== 'object' || node === null || seen.has(node)) continue;
      seen.add(node);
      if ('type' in node) this.visit(node as SyntaxNode, text, depth);
      const fields = node as Record<string, unknown>;
      for (const child of [...Object.values(fields), ...LAZY_FIELDS.map((name) => fields[name])])
        pending.push(child);
    }
  }

  private visit(node: SyntaxNode, text: string, depth: number): void {
    if (node.type === 'Script' && node.errors?.length)
      this.doubt ??= `it is not valid bash (${node.errors[0]?.message})`;
    if (['Script', 'Statement', 'Pipeline', 'Command'].includes(node.type))
      this.stretches.push(text.slice(node.pos, node.end).trim().replace(/\s+/g, ' '));
    if (node.type === 'Redirect' && node.target && !/^(\d+|-)$/.test(node.target.value))
      (node.operator === '<' ? this.inputs : this.outputs).push(node.target.value);
    if (node.type !== 'Command' || !node.name) return;
    const words = [
      node.name.value,
      ...node.args.map((word) => (word.type === 'Word' ? word.value : word.text)),
    ];
    this.written.push(words);
    if (isComputed(node.name)) this.doubt ??= `the name of the program ${node.name.text} is not written out`;
    this.add(words, node, depth);
  }

  private add([path = '', ...args]: string[], node: Command, depth: number): void {
    if (depth > MAX_DEPTH) return void (this.doubt ??= 'it is nested too deeply');
    const program = basename(path);
    this.commands.push([program, ...(program === 'git' ? withoutGitOptions(args) : args)]);
    for (const inner of wrapped(program, args)) this.add(inner, node, depth + 1);
    for (const script of scriptsGiven(program, args, node)) this.read(script, depth + 1);
  }
}

/** `git push *` and `git push:*` also fit `git push` alone. */
export function fits(command: string, pattern: string): boolean {
  const spaced = pattern.replace(/\s+/g, ' ').replace(/ ?:\*$/, ' *');
  return (
    matchesWildcards(command, spaced) ||
    (spaced.endsWith(' *') && matchesWildcards(command, spaced.slice(0, -2)))
  );
}

/** A variable may choose a program's folder, as in `$TMPDIR/check`, since rules go by its name. */
function isComputed({ parts = [], value }: Word): boolean {
  const inner = parts.flatMap((part): readonly WordPart[] =>
    part.type === 'DoubleQuoted' ? part.parts : [part],
  );
  return inner.some(({ type }) => EXPANSIONS.includes(type)) && !/\/[\w.+-]+$/.test(value);
}

/** A word after an option may be that option's value or the program, so it is tried as both. */
function wrapped(program: string, args: string[]): string[][] {
  if (program === 'find')
    return args.flatMap((word, index) => (/^-(exec|ok)(dir)?$/.test(word) ? [args.slice(index + 1)] : []));
  if (!WRAPPERS.has(program) || (program === 'command' && /^-[vV]/.test(args[0] ?? ''))) return [];
  const found: string[][] = [];
  let operands = program === 'timeout' || program === 'flock' ? 1 : 0;
  for (const [index, word] of args.entries()) {
    if (/^(-|\w+=)/.test(word)) continue;
    found.push(args.slice(index));
    if (!/^-[^=]*$/.test(args[index - 1] ?? '') && operands-- === 0) break;
  }
  return found;
}

function scriptsGiven(program: string, args: string[], { redirects }: Command): string[] {
  if (program === 'eval') return [args.join(' ')];
  if (!SHELLS.test(program)) return [];
  const option = args.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word));
  if (option >= 0)
    return args
      .slice(option + 1)
      .filter((word) => !word.startsWith('-'))
      .slice(0, 1);
  // With a file to run, its input is only data.
  if (args.some((word) => !word.startsWith('-')) && !args.includes('-s')) return [];
  return redirects.flatMap((one) =>
    one.type === 'HereDoc' ? one.body.text : one.type === 'HereString' ? (one.target?.value ?? []) : [],
  );
}

function withoutGitOptions(args: string[]): string[] {
  let start = 0;
  while (args[start]?.startsWith('-')) start += GIT_OPTION_WITH_VALUE.test(args[start] ?? '') ? 2 : 1;
  return args.slice(start);
}
