import type { Question } from '../../client';
import { wrap } from './layout';
import type { Colors } from './output';
import { printable, printableLine } from './printable';
import { promptOf, unquotedContext, until } from './words';

export interface QuestionLayout {
  colors: Colors;
  width: number;
  /** How much of the output before it to show. */
  contextLines: number;
}

/** What a person needs in order to decide: the output of the step before, and the prompt. */
export function questionLines(question: Question, { colors, width, contextLines }: QuestionLayout): string[] {
  const { id, deadline } = question;
  const timer = deadline ? colors.dim(`  times out in ${until(deadline)}`) : '';
  const before = unquotedContext(question);
  const start = before.slice(0, contextLines * 200);
  const lines = start ? wrap(printable(start), width - 4) : [];
  const isCut = start.length < before.length || lines.length > contextLines;
  const quoted = [
    ...lines.slice(0, contextLines),
    ...(isCut ? [colors.dim('… `tenuto status` shows all of it')] : []),
  ];
  return [
    `${colors.yellow('?')} ${colors.bold(printableLine(id))}${timer}`,
    ...quoted.map((line) => `  ${colors.dim('│')} ${line}`),
    ...wrap(printable(promptOf(question)), width - 2).map((line) => `  ${line}`),
  ];
}
