import { printableLine } from '../../display/printable';
import { ago } from '../../display/words';
import type { InboxItem } from '../../index';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { widthOf } from '../terminal/layout';
import { colorsFor, type JsonOption, print, printJson, report } from '../terminal/output';
import { questionLines } from '../terminal/question';
import { howToAnswer } from '../terminal/words';

export default async function inbox({ json, here }: JsonOption & { here?: boolean }): Promise<ExitCode> {
  const items = await withTenuto((tenuto) => tenuto.inbox({ here }));
  if (json) printJson(items);
  else if (items.length === 0) report('Nothing waits for you.');
  else print(items.map(describe).join('\n\n'));
  return EXIT.ok;
}

function describe(item: InboxItem): string {
  const colors = colorsFor(process.stdout);
  const [heading, ...body] = questionLines(item, { colors, width: widthOf(process.stdout), contextLines: 3 });
  const origin = colors.dim(`  ${printableLine(item.run)}, ${ago(item.askedAt)}`);
  return [`${heading}${origin}`, ...body, `  ${colors.cyan(howToAnswer(item.run, item))}`].join('\n');
}
