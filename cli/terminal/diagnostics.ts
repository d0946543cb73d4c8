import { printableLine } from '../../display/printable';
import { type Diagnostic, fullMessage, renderDiagnostic } from '../../dsl';
import { colorsFor } from './output';

export function diagnosticText(diagnostic: Diagnostic, stream: NodeJS.WriteStream): string {
  const { file, message } = diagnostic;
  const shown = { ...diagnostic, file: printableLine(file), message: printableLine(message) };
  return `${renderDiagnostic(shown, colorsFor(stream))}\n`;
}

export function diagnosticJson(diagnostic: Diagnostic): object {
  const { file, line, column, severity, kind } = diagnostic;
  return { file, line, column, severity, message: fullMessage(diagnostic), kind };
}
