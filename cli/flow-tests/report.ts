import wrapAnsi from 'wrap-ansi';
import { printable, printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import { renderDiagnostic } from '../../dsl';
import type { ArmCoverage, TestResult } from '../../features/flow-tests';
import { drawPath } from './path';

const INDENT = '  ';

export function drawResult(result: TestResult, colors: Colors, columns: number): string {
  const { file, passed, steps, ending, message, errors } = result;
  const width = columns - INDENT.length;
  const body = steps.length > 0 ? [drawPath(steps, colors, width)] : [];

  if (passed && ending?.error) {
    const [reason = ''] = printable(ending.error.message).split('\n');
    body.push(drawLine(`ended at ${printableLine(ending.error.step)}: ${reason}`, colors.dim, width));
  }
  if (errors.length > 0) body.push(errors.map((error) => renderDiagnostic(error, colors)).join('\n\n'), '');
  else if (message) body.push(...(body.length > 0 ? [''] : []), drawMessage(message, colors, width), '');

  const name = printableLine(file);
  const heading = passed ? `${colors.green('✓')} ${name}` : colors.red(`✗ ${colors.bold(name)}`);
  return [heading, ...body.map((part) => part.replace(/^(?=.)/gm, INDENT))].join('\n');
}

export function drawCoverage(arms: ArmCoverage[], colors: Colors): string {
  const untaken = arms.filter(({ taken }) => !taken);
  if (arms.length === 0) return 'These flows have no arms.';
  if (untaken.length === 0) return `Every arm was taken (${arms.length} of ${arms.length}).`;
  const lines = untaken.map(
    ({ file, line, column, condition }) =>
      `${INDENT}${printableLine(file)}:${line}:${column}  ${colors.yellow(printableLine(condition))}`,
  );
  return [`Arms that no test took (${untaken.length} of ${arms.length}):`, ...lines].join('\n');
}

export function drawTally(results: TestResult[], colors: Colors): string {
  const failed = results.filter(({ passed }) => !passed).length;
  const passed = `${results.length - failed} passed`;
  return failed === 0 ? colors.green(passed) : `${colors.red(`${failed} failed`)}, ${passed}`;
}

function drawMessage(message: string, colors: Colors, width: number): string {
  const paints: Record<string, Colors['red']> = {
    '  - ': colors.green,
    '  + ': colors.red,
    '  │ ': colors.dim,
  };
  return printable(message)
    .split('\n')
    .map((line) => drawLine(line, paints[line.slice(0, 4)] ?? String, width))
    .join('\n');
}

/** The rest of a long line hangs below its start, under the same mark. */
function drawLine(line: string, paint: Colors['red'], width: number): string {
  const mark = /^ {2}[-+│ ] /.exec(line)?.[0] ?? '';
  const hang = mark.replace(/[-+]/, ' ') || INDENT;
  const rows = wrapAnsi(line.slice(mark.length), width - hang.length, { hard: true, trim: false }).split(
    '\n',
  );
  return rows
    .map((row, index) => paint((index === 0 ? mark + row : hang + row.trimStart()).trimEnd()))
    .join('\n');
}
