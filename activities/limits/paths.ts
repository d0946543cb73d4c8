import { join } from 'node:path';
import picomatch from 'picomatch';
import type { Places } from '../../project/limits/places';
import type { ToolRule } from '../../project/limits/rules';
import { isWithin, realPath } from '../sandbox/paths';

export type FileUse = 'read' | 'write';

/** Claude Code heeds only `Read(…)` and `Edit(…)`, but who writes the others means the same. */
const USES = new Map<string, FileUse>([
  ['read', 'read'],
  ['grep', 'read'],
  ['glob', 'read'],
  ['edit', 'write'],
  ['write', 'write'],
]);
const WILDCARD = /[*?[{\\]/;

/** A pattern, and the real folder that it starts from. */
export interface Glob {
  folder: string;
  pattern: string;
}

/** A rule about files, such as `Read(./secrets/**)`. Its paths are those of the user's own checkout. */
export class PathRule {
  readonly globs: Glob[];
  /** It starts with `!`, and takes files back out of the rules before it. */
  readonly isException: boolean;
  /** It is meant for what lies around the project, as `Write(~/**)` is. */
  readonly sparesProject: boolean;
  /** The parts of it that `allowRead` opens again. */
  readonly openings: Glob[];
  private readonly openers: ((path: string) => boolean)[];
  private readonly matchers: ((path: string) => boolean)[];

  constructor(
    readonly rule: ToolRule,
    readonly use: FileUse,
    private readonly places: Places,
    isGrant: boolean,
  ) {
    const written = rule.specifier ?? '';
    this.isException = written.startsWith('!');
    this.globs = globsOf(written.replace(/^!/, ''), rule, places, isGrant);
    this.matchers = this.globs.map(matcherOf);
    this.openings = (rule.reopened ?? [])
      .flatMap((one) => globsOf(one.specifier ?? '', one, places, true))
      .filter(({ folder }) => this.matchers.some((one) => one(folder)));
    this.openers = this.openings.map(matcherOf);
    const isUnheeded = rule.tool === 'write' || written.startsWith('..');
    const isFromAbove = this.globs.every(({ folder }) => !isWithin(folder, places.checkout));
    this.sparesProject = isUnheeded && isFromAbove && this.matchers.some((one) => one(places.checkout));
  }

  matches(path: string): boolean {
    if (this.sparesProject && isWithin(path, this.places.checkout)) return false;
    return this.matchers.some((one) => one(path)) && !this.openers.some((one) => one(path));
  }
}

/** The rules about files in one list. */
export class PathRules {
  readonly all: PathRule[];

  constructor(
    rules: ToolRule[],
    private readonly places: Places,
    { isGrant = false } = {},
  ) {
    this.all = rules.flatMap((rule) => {
      const use = USES.get(rule.tool);
      return use && rule.specifier !== undefined ? new PathRule(rule, use, places, isGrant) : [];
    });
  }

  /** The rule for this very path, with no link followed. */
  at(path: string, use: FileUse): ToolRule | undefined {
    if (this.all.length === 0) return undefined;
    const original = this.places.original(path);
    const matching = this.all.filter((one) => one.use === use && one.matches(original));
    const isTakenBack = ({ rule }: PathRule, index: number): boolean =>
      matching.slice(index).some((later) => later.isException && later.rule.file === rule.file);
    return matching.find((one, index) => !isTakenBack(one, index))?.rule;
  }

  /** The rule for a path, or for where it leads. */
  through(path: string, use: FileUse): ToolRule | undefined {
    return this.at(path, use) ?? this.at(realPath(path), use);
  }
}

function globsOf(written: string, { root }: ToolRule, places: Places, isGrant: boolean): Glob[] {
  const [, anchor = '', rest = ''] = /^(\/\/|~\/|~$|\/|\.\/)?(.*?)\/?$/s.exec(written) ?? [];
  if (anchor === '//') return fromFolder('/', rest);
  if (anchor.startsWith('~')) return fromFolder(places.home, rest);
  if (anchor === '/') return fromFolder(root, rest);
  // As in .gitignore, a single name is for any depth.
  const isName = !/^\.\.?($|\/)/.test(rest) && !(isGrant ? rest : rest.replace(/\/\*\*$/, '')).includes('/');
  // A project's rule also holds for a step in one of its subfolders.
  return places.folders.flatMap((folder) => fromFolder(folder, isName ? `**/${rest}` : rest));
}

/** The plain names at the start move into the folder, and links among them are followed too. */
function fromFolder(start: string, pattern: string): Glob[] {
  const names = pattern.split('/');
  const plain = names.findIndex((name) => WILDCARD.test(name));
  const folder = join(start, ...(plain < 0 ? names : names.slice(0, plain)));
  const rest = plain < 0 ? '' : names.slice(plain).join('/');
  return [...new Set([folder, realPath(folder)])].map((one) => ({ folder: one, pattern: rest }));
}

function matcherOf({ folder, pattern }: Glob): (path: string) => boolean {
  const start = join(folder, '/').toLowerCase();
  const isWhole = pattern === '' || pattern === '**';
  // What picomatch would take for a regular expression is plain text in .gitignore.
  const escaped = pattern.replace(/(?<!\\)[()|+"]/g, '\\$&');
  const matches = isWhole
    ? () => true
    : picomatch([escaped, `${escaped}/**`], { dot: true, nocase: true, nonegate: true, noextglob: true });
  return (path) => `${path}/`.toLowerCase().startsWith(start) && matches(path.slice(start.length));
}
