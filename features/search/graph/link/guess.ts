import { append } from '../../../../dsl/lists';
import { type Family, type NamePath, RESULT } from '../facts/shapes';
import { nearestTo } from '../imports/tree';
import type { CodeFile, CodeSymbol } from '../model';

const MOST_GUESSES = 5;

/** The standard libraries use these so much that a match by name alone says nothing. */
const COMMON = new Set(
  `add all any append apply bind call catch clear clone close collect concat contains copy count delete describe each
  entries equals error expect extend fetch filter find first flush fmt foreach format from get has includes index insert
  into is_empty isempty it items iter join keys last len length lock log map match new next on open parse pop print push
  put read reduce reject remove replace resolve select set size slice some sort split string strip test then to_s
  to_string tostring trim unlock unwrap update values write`.split(/\s+/),
);

/** The symbols of one name that a call may mean. */
interface Candidates {
  byFile: Map<CodeFile, CodeSymbol[]>;
  /** By the last word of the name of their class. */
  byOwner: Map<string, CodeSymbol[]>;
}

/** Picks the symbols that a call may mean when only its name is known. */
export class Guesser {
  readonly vagueCalls = new Map<string, number>();
  private readonly candidates = new Map<string, Candidates>();

  constructor(private readonly symbols: Map<string, CodeSymbol[]>) {}

  /** `near` are the files that the caller's file is known to depend on, and that file itself. */
  guess(path: NamePath, from: CodeFile, near: Set<CodeFile>): CodeSymbol[] {
    const [name = '', receiver] = path.replaceAll(`.${RESULT}.`, '.').split('.').reverse();
    const { byFile, byOwner } = this.candidatesFor(name, receiver !== undefined, from);
    if (byFile.size === 0) return [];
    // A value is mostly named after its class, as `cart` is after `ShoppingCart`.
    const alike = byOwner.get(lastWordOf(receiver ?? '')) ?? [];
    const choices = [
      () => alike.filter((symbol) => plain(ownerOf(symbol)) === plain(receiver ?? '')),
      () => alike.filter(({ file }) => near.has(file)),
      () => alike,
      ...(COMMON.has(name.toLowerCase()) ? [] : [() => nearOrAll(byFile, near)]),
    ];
    for (const choose of choices) {
      const guesses = choose();
      if (guesses.length > 0 && guesses.length <= MOST_GUESSES) return guesses;
    }
    this.vagueCalls.set(name, (this.vagueCalls.get(name) ?? 0) + 1);
    return [];
  }

  private candidatesFor(name: string, isMember: boolean, { facts }: CodeFile): Candidates {
    const family = facts?.family;
    const key = `${family} ${isMember} ${name}`;
    const known = this.candidates.get(key);
    if (known) return known;
    const candidates: Candidates = { byFile: new Map(), byOwner: new Map() };
    for (const symbol of this.symbols.get(name) ?? []) {
      if (symbol.file.facts?.family !== family || !mayBeCalled(symbol, isMember, family)) continue;
      append(candidates.byFile, symbol.file, symbol);
      if (ownerOf(symbol)) append(candidates.byOwner, lastWordOf(ownerOf(symbol)), symbol);
    }
    this.candidates.set(key, candidates);
    return candidates;
  }
}

function mayBeCalled({ kind, parent, file }: CodeSymbol, isMember: boolean, family?: Family): boolean {
  if (!isMember) return !isModule(file) && (kind === 'class' || (kind === 'function' && !parent));
  if (kind !== 'function') return kind === 'method';
  // A module that was passed in has functions as its members, and so has the object that a script's function returns.
  return family === 'script' || (!parent && (family === 'python' || family === 'ruby'));
}

/** Its names cannot be used without an import. */
function isModule({ facts }: CodeFile): boolean {
  if (facts?.family !== 'script') return facts?.family === 'python';
  return facts.bindings.some(([, , , , role]) => role === 'import' || role === 'export');
}

function nearOrAll(byFile: Candidates['byFile'], near: Set<CodeFile>): CodeSymbol[] {
  const files = byFile.size < near.size ? [...byFile.keys()].filter((file) => near.has(file)) : [...near];
  const close = files.flatMap((file) => byFile.get(file) ?? []);
  return close.length === 0 && byFile.size <= MOST_GUESSES ? [...byFile.values()].flat() : close;
}

const ownerOf = ({ fullName }: CodeSymbol): string => fullName.split('.').at(-2) ?? '';
const plain = (name: string): string => name.replace(/[_@#]/g, '').toLowerCase();
const lastWordOf = (name: string): string =>
  name
    .match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g)
    ?.at(-1)
    ?.toLowerCase() ?? '';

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
  const homes = all.filter(({ file, name }) => plain(`/${file.path}`).includes(plain(`/${name}.`)));
  const meant = homes.length > 0 ? nearestTo(from.path, homes, ({ file }) => file.path) : near;
  return { meant: meant.slice(0, MOST_GUESSES), isGuess: homes.length === 0 };
}
