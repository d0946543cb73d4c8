import { nearestTo } from '../imports/tree';
import type { CodeFile, CodeSymbol } from '../model';

const MOST_GUESSES = 5;

/** The standard libraries use these so much that a match by name says nothing, unless the file imports it. */
const COMMON = new Set(
  `add all any append apply bind call catch clear clone close collect concat contains copy count delete describe each
  entries equals error expect extend fetch filter find first flush fmt foreach format from get has includes index insert
  into is_empty isempty it items iter join keys last len length lock log map match new next on open parse pop print push
  put read reduce reject remove replace resolve select set size slice some sort split string strip test then to_s
  to_string tostring trim unlock unwrap update values write`.split(/\s+/),
);

/** Picks the symbols that a call may mean when only its name is known. */
export class Guesser {
  readonly vagueCalls = new Map<string, number>();
  private readonly candidates = new Map<string, Map<CodeFile, CodeSymbol[]>>();

  constructor(private readonly symbols: Map<string, CodeSymbol[]>) {}

  /** `near` are the files that the caller's file is known to depend on, and that file itself. */
  guess(name: string, isMember: boolean, from: CodeFile, near: Set<CodeFile>): CodeSymbol[] {
    const byFile = this.candidatesFor(name, isMember, from);
    if (byFile.size === 0) return [];
    const files = byFile.size < near.size ? [...byFile.keys()].filter((file) => near.has(file)) : [...near];
    const close = files.flatMap((file) => byFile.get(file) ?? []);
    const isOpen = close.length === 0 && byFile.size <= MOST_GUESSES && !COMMON.has(name.toLowerCase());
    const guesses = isOpen ? [...byFile.values()].flat() : close;
    if (guesses.length > 0 && guesses.length <= MOST_GUESSES) return guesses;
    this.vagueCalls.set(name, (this.vagueCalls.get(name) ?? 0) + 1);
    return [];
  }

  private candidatesFor(name: string, isMember: boolean, { facts }: CodeFile): Map<CodeFile, CodeSymbol[]> {
    const key = `${facts?.family} ${isMember} ${name}`;
    const known = this.candidates.get(key);
    if (known) return known;
    const byFile = new Map<CodeFile, CodeSymbol[]>();
    for (const symbol of this.symbols.get(name) ?? []) {
      const { kind, parent, file } = symbol;
      // A module or an object that was passed in has functions as its members.
      const isLoose = facts?.family === 'script' || facts?.family === 'python' || facts?.family === 'ruby';
      const isFunction = kind === 'function' && (!parent || (isMember && parent.kind !== 'class'));
      const fits = isMember ? kind === 'method' || (isFunction && isLoose) : isFunction || kind === 'class';
      if (fits && file.facts?.family === facts?.family)
        byFile.set(file, [...(byFile.get(file) ?? []), symbol]);
    }
    this.candidates.set(key, byFile);
    return byFile;
  }
}

/** Of the symbols that share a full name, those that `from` means. More than one function is a guess. */
export function meantBy(from: CodeFile, symbols: CodeSymbol[]): { meant: CodeSymbol[]; isGuess: boolean } {
  if (symbols.length < 2) return { meant: symbols, isGuess: false };
  const defined = symbols.filter(({ isDeclaration }) => !isDeclaration);
  const all = defined.length > 0 ? defined : symbols;
  const own = all.filter(({ file }) => file === from);
  if (own.length > 0 || all.length === 1) return { meant: own.length > 0 ? own : all, isGuess: false };
  const near = nearestTo(from.path, all, ({ file }) => file.path).slice(0, MOST_GUESSES);
  if (all[0]?.kind !== 'class') return { meant: near, isGuess: true };
  // A class may be partial or reopened. Its home is the file that is named for it.
  const plain = (text: string): string => text.replaceAll('_', '').toLowerCase();
  const homes = all.filter(({ file, name }) => plain(`/${file.path}`).includes(plain(`/${name}.`)));
  const meant = homes.length > 0 ? nearestTo(from.path, homes, ({ file }) => file.path) : near;
  return { meant: meant.slice(0, MOST_GUESSES), isGuess: homes.length === 0 };
}
