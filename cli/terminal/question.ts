import { printable, printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import { until } from '../../display/words';
import type { Question } from '../../index';
import { idWithItem, promptOf, unquotedContext } from '../../protocol/questions';
import { wrap } from './layout';

export interface QuestionLayout {
  colors: Colors;
  width: number;
  /** How much of the output before it to show. */
  contextLines: number;
}

/** What a person needs in order to decide: the output of the step before, and the prompt. */
export function questionLines(question: Question, { colors, width, contextLines }: QuestionLayout): string[] {
  const { deadline } = question;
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
    `${colors.yellow('?')} ${colors.bold(printableLine(idWithItem(question)))}${timer}`,
    ...quoted.map((line) => `  ${colors.dim('│')} ${line}`),
    ...wrap(printable(promptOf(question)), width - 2).map((line) => `  ${line}`),
  ];
}
