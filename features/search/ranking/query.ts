import { partsOf, termOf, termsOf, wholeTermOf, wordsOf } from '../terms';
import { shortFormsOf, STOP_WORDS } from './vocabulary';

const MAX_QUERY_CHARS = 2_000;
const MAX_CONCEPTS = 32;
const MIN_LITERAL_TERMS = 3;
const MIN_PREFIX = 4;
/** How much a term counts that is only like the query's. */
const LIKENESS = { shortForm: 0.7, prefix: 0.4 };

/** One word of a query, with the other ways in which code may write it. */
export class Concept {
  /** Each term that stands for it, and how well. */
  readonly forms = new Map<string, number>();
  /** High if few files have it. */
  rarity = 1;

  constructor(
    readonly term: string,
    word: string,
    /** It is an identifier as a whole, and its parts are concepts too. */
    readonly isWhole = false,
  ) {
    if (!isWhole && /^[a-z]+$/.test(word)) {
      for (let length = MIN_PREFIX; length < word.length; length++)
        this.forms.set(termOf(word.slice(0, length)), LIKENESS.prefix);
      for (const form of shortFormsOf(term)) this.forms.set(form, LIKENESS.shortForm);
    }
    this.forms.set(term, 1);
  }

  /** Whether longer terms that start with it count too. */
  get isPrefix(): boolean {
    return this.term.length >= MIN_PREFIX;
  }

  /** Names often run words together, as in `httpclient`. */
  likenessInName(term: string): number {
    return this.likeness(term) || (this.isPrefix && term.endsWith(this.term) ? LIKENESS.prefix : 0);
  }

  /** From 0 to 1. */
  likeness(term: string): number {
    return this.forms.get(term) ?? (this.isPrefix && term.startsWith(this.term) ? LIKENESS.prefix : 0);
  }
}

export interface Query {
  text: string;
  concepts: Concept[];
  /** The words that look like names in code, such as `parseHeaders` and `Session.send`, with `.` between their parts. */
  names: string[];
  /** It is one name, and nothing else. */
  isName: boolean;
  /** Its terms as the index has them, between spaces. It is set for a compound name, or for several words. */
  literal?: string;
}

/** Only letters and digits reach the index, so no query is read as FTS syntax. */
export function parseQuery(written: string): Query {
  const text = written.slice(0, MAX_QUERY_CHARS).toWellFormed().trim();
  const dotted =
    text.replace(/::|->|(?<=\w)[#\\](?=\w)/g, '.').match(/[\p{L}\p{N}_$]+(?:\.[\p{L}\p{N}_$]+)*/gu) ?? [];
  const isName = dotted.length === 1;
  const names = dotted.filter(
    (word, at) => isName || /[._]|.\p{Lu}/u.test(word) || (at > 0 && /^\p{Lu}/u.test(word)),
  );

  const words = wordsOf(text);
  const telling = words.filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  const concepts = new Map<string, Concept>();
  const add = (concept: Concept): unknown =>
    concepts.has(concept.term) || concepts.set(concept.term, concept);
  for (const word of telling.length > 0 && !isName ? telling : words) {
    const parts = partsOf(word);
    const whole = parts.length > 1 && wholeTermOf(word);
    if (whole) add(new Concept(whole, word, true));
    for (const part of parts) add(new Concept(termOf(part), part));
  }
  // Code may have `websocket` for "web socket".
  words.slice(1).forEach((second, at) => {
    const pair = [words[at] ?? '', second].map((word) => word.toLowerCase());
    if (pair.every((word) => /^[a-z]+$/.test(word)))
      for (const word of pair) concepts.get(termOf(word))?.forms.set(termOf(pair.join('')), 1);
  });
  const terms = termsOf(text).trim();
  const literal = terms.split(' ').length >= MIN_LITERAL_TERMS ? ` ${terms} ` : undefined;
  return { text, concepts: [...concepts.values()].slice(0, MAX_CONCEPTS), names, isName, literal };
}
