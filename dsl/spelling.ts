import { distance } from 'fastest-levenshtein';

const LONGEST_NAME = 64;

/** One letter added, dropped or changed, or two neighbours swapped. */
export function isSlip(typed: string, meant: string): boolean {
  if (typed === meant) return false;
  let at = 0;
  while (typed[at] === meant[at]) at++;
  const [a, b] = [typed.slice(at), meant.slice(at)];
  const swapped = a[0] === b[1] && a[1] === b[0] && a.slice(2) === b.slice(2);
  return swapped || a.slice(1) === b.slice(1) || a.slice(1) === b || a === b.slice(1);
}

/** The best suggestion for a word that is certainly wrong, if any is close. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  if (typed.length > LONGEST_NAME) return undefined;
  const word = typed.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(1, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const other = candidate.toLowerCase();
    const apart = isSlip(word, other) ? 1 : distance(word, other);
    if (apart < bestDistance) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

/**
 * Finds the name that a word is a slip of, in a time that does not grow with the number of names: two
 * words one slip apart are equal once at most one letter is dropped from each.
 */
export class SlipIndex<Meaning> {
  private readonly byRemainder = new Map<string, string[]>();
  private readonly meanings = new Map<string, Meaning>();
  private unindexed: string[] = [];

  constructor(private readonly shortest: number) {}

  add(name: string, meaning: Meaning): void {
    if (name.length < this.shortest || name.length > LONGEST_NAME || this.meanings.has(name)) return;
    this.meanings.set(name, meaning);
    this.unindexed.push(name);
  }

  find(typed: string): Meaning | undefined {
    if (typed.length > LONGEST_NAME + 1) return undefined;
    this.catchUp();
    for (const remainder of remaindersOf(typed)) {
      const meant = this.byRemainder.get(remainder)?.find((name) => isSlip(typed, name));
      if (meant !== undefined) return this.meanings.get(meant);
    }
    return undefined;
  }

  private catchUp(): void {
    for (const name of this.unindexed) {
      for (const remainder of remaindersOf(name)) {
        const names = this.byRemainder.get(remainder);
        if (names) names.push(name);
        else this.byRemainder.set(remainder, [name]);
      }
    }
    this.unindexed = [];
  }
}

function remaindersOf(word: string): string[] {
  const remainders = [word];
  for (let at = 0; at < word.length; at++) remainders.push(word.slice(0, at) + word.slice(at + 1));
  return remainders;
}
