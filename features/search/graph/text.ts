import { printableLine } from '../../../display/printable';
import { counted } from '../../../display/words';
import type { Answer, Finding, Question } from './questions';

const NOUNS: Record<Question, string> = {
  callers: 'call',
  callees: 'callee',
  imports: 'import',
  impact: 'dependent',
};
const MOST_ANSWERS = 8;

export interface TextOptions {
  /** The most findings to show, for all the answers together. */
  limit?: number;
  dim?: (text: string) => string;
}

/** A line for each finding, which starts with a place that an editor can open. */
export function answersText(answers: Answer[], { limit = Infinity, dim = String }: TextOptions = {}): string {
  const ranked = answers.toSorted((a, b) => b.findings.length - a.findings.length);
  const shown = limit === Infinity ? ranked : ranked.slice(0, MOST_ANSWERS);
  const sections = shown.map((answer) => sectionOf(answer, Math.ceil(limit / shown.length), dim));
  if (answers.length > 1) {
    const rest = ranked.slice(shown.length).map(({ target }) => printableLine(target));
    sections.unshift(
      `The name has ${answers.length} meanings. To ask about one, write it as its heading does.`,
    );
    if (rest.length > 0)
      sections.push(`Other meanings: ${rest.slice(0, 20).join(', ')}${rest.length > 20 ? ', …' : ''}`);
  }
  return sections.join('\n\n');
}

function sectionOf(
  { question, target, line, findings, notes }: Answer,
  limit: number,
  dim: (text: string) => string,
): string {
  const rows = question === 'imports' ? importRows(findings) : findings.map(rowOf);
  const guesses = findings.filter(({ guess }) => guess).length;
  const count =
    rows.length > 0 ? counted(rows.length, NOUNS[question]) : `no ${NOUNS[question]}s in the project`;
  return [
    printableLine(
      `${target}${line ? ` (line ${line})` : ''}: ${count}${guesses > 0 ? `, ${guesses} guessed` : ''}`,
    ),
    ...rows
      .slice(0, limit)
      .map(([text, aside]) => `  ${printableLine(text)}${aside && `  ${dim(printableLine(aside))}`}`),
    ...(rows.length > limit ? [`  … and ${rows.length - limit} more`] : []),
    ...notes.map((note) => dim(printableLine(note))),
  ].join('\n');
}

type Row = [text: string, aside: string];

const marked = (text: string, guess: boolean): string => (guess ? `${text} (guess)` : text);

function rowOf({ path, line, symbol, guess, depth = 1, via }: Finding): Row {
  return [
    marked(`${path}:${line}${symbol ? ` ${symbol}` : ''}`, guess),
    depth > 1 ? `${depth} steps, via ${via}` : '',
  ];
}

function importRows(findings: Finding[]): Row[] {
  return findings
    .toSorted((a, b) => Number(!a.path) - Number(!b.path))
    .map(({ path, module = '', guess, line }) =>
      path
        ? [marked(path, guess), `${module}, line ${line}`]
        : [module, `no file in the graph, line ${line}`],
    );
}
