import { excerptOf } from '../../display/excerpt';
import { printable, printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import type { Value } from '../../dsl';
import type { Run } from '../../index';
import { type Failure, itemCount, itemList } from '../../protocol/failure';
import { hasFailed } from '../../protocol/run';
import { fitWords, wrapWords } from './layout';
import { commandLine } from './words';

/** In the message of a loop that has run out of passes, the heading over what a step said. */
const QUOTED_STEP = /^## (@\S+|tenuto:\S+|\S+ \(failed\))( \(failed\))?$/;

export interface FailureLayout {
  colors: Colors;
  width: number;
  height: number;
}

/** What failed, and the few lines that say why. */
export function failureLines({ error, output, status }: Run, layout: FailureLayout): string[] {
  if (!error) return [];
  const { colors, width } = layout;
  const { step, items } = error;
  const [cause = '', ...details] = printable(error.message).split('\n');
  const title = items && [
    colors.red(fitWords(printableLine(`${itemCount(items)} ${status}: ${itemList(items)}`), width)),
  ];
  const where = printableLine(items ? `${step} · ${items.names[0]}` : step);
  const printed = status === 'failed' ? printable(printedBy(error, output)) : '';
  return [
    ...(title ?? []),
    ...explained(`${colors.red(`${where}:`)} ${cause}`, [printed, ...details].join('\n'), {
      ...layout,
      height: layout.height - (title ? 1 : 0),
    }),
  ];
}

/** For a command that is a flow. Its steps, and what they handed each other, mean nothing to the person. */
export function quietFailureLines({ error, steps }: Run, layout: FailureLayout): string[] {
  if (!error) return [];
  const [cause = '', ...details] = printable(error.message).split('\n');
  const isSpentLoop = error.step.startsWith('@') && !steps.some(({ name }) => name === error.step);
  const prefix = layout.colors.red('error:');
  if (!isSpentLoop) return explained(`${prefix} ${cause}`, details.join('\n'), layout);
  // Only what the loop's last step said is meant for the person.
  const problem = details.slice(details.findLastIndex((line) => QUOTED_STEP.test(line)) + 1);
  return explained(`${prefix} the model gave no usable reply, in several tries`, problem.join('\n'), layout);
}

/** Each command has a line of its own, so that it can be copied. */
export function nextSteps({ id, steps }: Run): string[] {
  return [
    `See more: ${commandLine('logs', id, ...(steps.some(hasFailed) ? ['--failed'] : []))}`,
    `Go on:    ${commandLine('resume', id)}`,
  ];
}

function explained(heading: string, log: string, { colors, width, height }: FailureLayout): string[] {
  const head = excerptOf(heading, log.trim() ? Math.ceil(height / 2) : height, (line) =>
    wrapWords(line, width),
  );
  const quoted = log
    .split('\n')
    .filter((line) => !QUOTED_STEP.test(line))
    .join('\n');
  const rows = excerptOf(quoted, height - head.length, (line) => wrapWords(line, width - 2));
  return [...head, ...rows.map((row) => `${colors.dim('│')} ${row}`)];
}

/** What the step printed besides its error. In the output of a group or an `each`, the error follows that. */
function printedBy({ message }: Failure, output: Value): string {
  if (typeof output === 'string') return message.includes(output) ? '' : output;
  const texts = Array.isArray(output) ? (output as unknown[]).flat(Infinity) : [];
  const own = texts.find((text): text is string => typeof text === 'string' && text.endsWith(message));
  return own?.slice(0, -message.length) ?? '';
}
