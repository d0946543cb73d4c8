import { nameWithItem } from '../../display/items';
import { printable, printableLine } from '../../display/printable';
import type { LogEntry } from '../../index';
import { colorsFor, print } from './output';

export async function printLogs(entries: AsyncIterable<LogEntry>): Promise<void> {
  const colors = colorsFor(process.stdout);
  let heading: string | undefined;
  for await (const { step, stream, text } of entries) {
    if (heading !== step.id) print(colors.bold(`── ${printableLine(nameWithItem(step))} (${step.id})`));
    heading = step.id;
    const shown = printable(text).replace(/\n$/, '');
    print(stream === 'tool' ? colors.cyan(`▸ ${shown}`) : shown);
  }
}
