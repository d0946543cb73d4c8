import type { SearchHit } from '../ranking/find';
import type { Answers, Asker } from './answers';
import type { LookupInput, LookupName } from './definitions';
import { lookUp } from './process';

/** MCP clients, and an agent program's relay, give up after a minute. */
const TIMEOUT_MS = 45_000;
const HIT_LINES = 40;
const LINE_CHARS = 300;

const TEXTS: { [Name in LookupName]: (answer: Answers[Name]) => string } = {
  search: ({ hits }) => hits.map(hitText).join('\n\n') || 'Nothing was found.',
  outline: (symbols) =>
    symbols
      .map(
        ({ startLine, endLine, depth, signature }) =>
          `${startLine}-${endLine}\t${'  '.repeat(depth)}${signature}`,
      )
      .join('\n') || 'The file defines nothing.',
  code: (text) => text,
};

/** A lookup's answer, for a model to read. */
export async function lookUpText<Name extends LookupName>(
  name: Name,
  input: LookupInput<Name>,
  asker: Asker,
): Promise<string> {
  return TEXTS[name](await lookUp(name, input, asker, TIMEOUT_MS));
}

export function placeOf({ path, startLine, endLine, symbol }: SearchHit): string {
  return `${path}:${startLine}-${endLine}${symbol ? ` ${symbol}` : ''}`;
}

/** The lines are numbered as `read` does it. */
function hitText(hit: SearchHit): string {
  const lines = hit.text.split('\n').map((line, at) => {
    const shown = line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS).toWellFormed()} [cut]` : line;
    return `${hit.startLine + at}\t${shown}`;
  });
  const rest = lines.length > HIT_LINES ? [`[It goes on to line ${hit.endLine}]`] : [];
  return [placeOf(hit), ...lines.slice(0, HIT_LINES), ...rest].join('\n');
}
