import type { LogEntry } from '../../client';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { colorsFor, type JsonOption, print, printJson } from '../terminal/output';
import { printable, printableLine } from '../terminal/printable';

export default function logs(
  run: string,
  step: string | undefined,
  { json, follow }: JsonOption & { follow?: boolean },
): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const colors = colorsFor(process.stdout);
    const entries: LogEntry[] = [];
    let heading: string | undefined;
    for await (const entry of (await tenuto.find(run)).logs({ step, follow })) {
      if (json) {
        entries.push(entry);
        continue;
      }
      if (heading !== entry.step.id)
        print(colors.bold(`── ${printableLine(entry.step.name)} (${entry.step.id})`));
      heading = entry.step.id;
      const text = printable(entry.text).replace(/\n$/, '');
      print(entry.stream === 'tool' ? colors.cyan(`▸ ${text}`) : text);
    }
    if (json) printJson(entries);
    return EXIT.ok;
  });
}
