import { printableLine } from '../../display/printable';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { table } from '../terminal/layout';
import { colorsFor, type JsonOption, print, printJson } from '../terminal/output';

export default async function doctor({ json }: JsonOption): Promise<ExitCode> {
  const findings = await withTenuto((tenuto) => tenuto.services.doctor());
  const colors = colorsFor(process.stdout);
  const marks = { ok: colors.green('✓'), warning: colors.yellow('!'), error: colors.red('✗') };
  const rows = findings.map(({ name, status, detail }) => [
    `${marks[status]} ${name}`,
    printableLine(detail),
  ]);
  if (json) printJson(findings);
  else print(table(rows, Infinity));
  return findings.some(({ status }) => status === 'error') ? EXIT.failed : EXIT.ok;
}
