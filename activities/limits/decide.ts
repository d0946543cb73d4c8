import { isAbsolute, join } from 'node:path';
import picomatch from 'picomatch';
import type { Places } from '../../project/limits/places';
import type { Limits } from '../../project/limits/read';
import { matchesWildcards, namesTool, showRule, type ToolRule, wholeRule } from '../../project/limits/rules';
import { absolute, entryAt, isWithin, realPath } from '../sandbox/paths';
import type { Call } from './calls';
import { isInstalled } from './guards';
import { readBy, sourcedBy, writtenBy } from './operands';
import { type FileUse, PathRules } from './paths';
import { fits, Script } from './shell';

/** What needs no leave in the mode `dontAsk`. */
const LOOKING_TOOLS = ['Read', 'Glob', 'Grep', 'Skill'];
const LOOKING_COMMAND =
  /^(ls|cat|echo|pwd|head|tail|grep|wc|which|diff|stat|du|cd|git (status|log|diff|show)|find(?!.* -(exec|ok|delete|fprint)))( |$)/s;
const PARAMETER = /^(\w+)\s*:\s*(.*)$/s;

export interface Decision {
  kind: 'deny' | 'ask';
  /** What says so, as a noun. */
  by: string;
}

export interface Folders {
  cwd: string;
  /** No rule about files holds in it. */
  scratch: string;
}

/** One call, as rules see it. */
export class Attempt {
  private parsed?: Script;

  constructor(
    private readonly call: Call,
    private readonly places: Places,
    private readonly folders: Folders,
  ) {}

  /** Nothing if the call may go ahead. */
  decide({ deny, ask, only }: Pick<Limits, 'deny' | 'ask' | 'only'>): Decision | undefined {
    const denied = this.ruleAmong(deny);
    if (denied) return { kind: 'deny', by: showRule(denied) };
    const unchecked = [...deny, ...ask].find((rule) => this.mayEvade(rule));
    if (unchecked)
      return {
        kind: 'deny',
        by: `${showRule(unchecked)}, which this command cannot be checked against: ${this.script.doubt}`,
      };
    const asking = this.ruleAmong(ask);
    if (only && (asking || !this.isAllowed(only.allow)))
      return {
        kind: 'deny',
        by: `the mode \`dontAsk\` in ${only.file}, which leaves only what \`permissions.allow\` lists`,
      };
    return asking && { kind: 'ask', by: showRule(asking) };
  }

  /** For a hook's `if`. In doubt, the hook runs. */
  mayMatch(rule: ToolRule): boolean {
    if (this.matches(rule) || this.mayEvade(rule)) return true;
    return this.call.tool !== 'Bash' && this.fileRule([rule]) !== undefined;
  }

  private get script(): Script {
    return (this.parsed ??= new Script(this.text('command')));
  }

  private text(field: string): string {
    const value = this.call.input[field];
    return typeof value === 'string' ? value : '';
  }

  private ruleAmong(rules: ToolRule[]): ToolRule | undefined {
    return rules.find((rule) => this.matches(rule)) ?? this.fileRule(rules);
  }

  private matches(rule: ToolRule): boolean {
    const { tool, input } = this.call;
    const { specifier } = rule;
    if (!namesTool(rule, tool)) return false;
    if (specifier === undefined) return true;
    const [, field = '', wanted = ''] = PARAMETER.exec(specifier) ?? [];
    if (tool === 'Bash') return this.script.has(field === 'command' && wanted !== '*' ? wanted : specifier);
    if (tool === 'Skill')
      return (
        fits(`${this.text('skill')} ${this.text('args')}`.trim(), specifier) ||
        fits(this.text('skill'), specifier)
      );
    if (field)
      return field in input && matchesWildcards(this.text(field) || JSON.stringify(input[field]), wanted);
    // An MCP tool has no other kind of specifier, so this rule can only be kept whole.
    return tool.startsWith('mcp__');
  }

  private mayEvade(rule: ToolRule): boolean {
    return (
      this.call.tool === 'Bash' &&
      rule.specifier !== undefined &&
      namesTool(rule, 'Bash') &&
      this.script.doubt !== undefined
    );
  }

  private fileRule(rules: ToolRule[]): ToolRule | undefined {
    const paths = new PathRules(rules, this.places);
    if (paths.all.length === 0) return undefined;
    for (const [path, use] of this.files()) {
      const rule = !isWithin(realPath(path), this.folders.scratch) && paths.through(path, use);
      if (rule) return rule;
    }
    return undefined;
  }

  /** The files that the call names. */
  private files(): [string, FileUse][] {
    const { cwd } = this.folders;
    const [file, folder] = [this.text('file_path'), this.text('path') || cwd];
    switch (this.call.tool) {
      case 'Read':
        return [[file, 'read']];
      case 'Edit':
      case 'Write':
        return [
          [file, 'write'],
          [file, 'read'],
        ];
      case 'Grep':
        return [[folder, 'read']];
      case 'Glob': {
        const { base } = picomatch.scan(this.text('pattern'), { unescape: true });
        return [[isAbsolute(base) ? base : join(folder, base), 'read']];
      }
      case 'Bash':
        return this.filesOfScript();
      default:
        return [];
    }
  }

  private filesOfScript(): [string, FileUse][] {
    const { commands, inputs, outputs } = this.script;
    const from = (folder: string, word: string): string =>
      absolute(word.replace(/^\$(HOME|\{HOME\})(?=\/|$)/, '~'), folder, this.places.home);
    const { cwd } = this.folders;
    const folders = [
      cwd,
      ...commands.flatMap(([program, to]) => (program === 'cd' && to ? from(cwd, to) : [])),
    ];
    const paths = (words: string[]): string[] =>
      words
        .filter((word) => !/^(-|\$(?!\{?HOME)|\/dev\/|$)/.test(word))
        .flatMap((word) => folders.map((one) => from(one, word)));
    // To activate an environment is to run it, not to read it.
    const sourced = paths(commands.flatMap(sourcedBy)).filter((path) => !isInstalled(path));
    const [read, written] = [commands.flatMap(readBy), commands.flatMap(writtenBy)];
    return [
      // A word that names no file is likely to be the value of an option.
      ...[...paths([...inputs, ...read]), ...sourced].flatMap((path) =>
        entryAt(path) || /\/\*[^/]*$/.test(path) ? [[path, 'read'] as [string, FileUse]] : [],
      ),
      ...paths([...outputs, ...written]).map((path): [string, FileUse] => [path, 'write']),
    ];
  }

  /** Whether it only looks, or is among these. */
  isAllowed(allow: ToolRule[]): boolean {
    const { tool, isLookup } = this.call;
    if (isLookup || LOOKING_TOOLS.includes(tool) || wholeRule(allow, tool)) return true;
    const grants = new PathRules(allow, this.places, { isGrant: true });
    const mayWrite = (path: string): boolean =>
      isWithin(realPath(path), this.folders.scratch) ||
      Boolean(wholeRule(allow, 'Edit') ?? grants.at(realPath(path), 'write'));
    if (tool === 'Edit' || tool === 'Write') return mayWrite(this.text('file_path'));
    if (tool !== 'Bash') return !tool.startsWith('mcp__');
    const patterns = allow.flatMap((rule) => (namesTool(rule, tool) && rule.specifier) || []);
    const { written, outputs, doubt } = this.script;
    const mayRun = (command: string): boolean =>
      LOOKING_COMMAND.test(command) || patterns.some((one) => fits(command, one));
    return (
      doubt === undefined &&
      written.every((words) => mayRun(words.join(' '))) &&
      outputs.every(
        (word) => word === '/dev/null' || mayWrite(absolute(word, this.folders.cwd, this.places.home)),
      )
    );
  }
}
