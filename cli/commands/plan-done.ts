import { counted } from '../../display/words';
import { UsageError } from '../../index';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { colorsFor, type JsonOption, print, printJson, report } from '../terminal/output';
import { itemLines } from '../terminal/plan';

interface Options extends JsonOption {
  plan?: string;
  undo?: boolean;
}

export default async function planDone(words: string[], { plan, undo, json }: Options): Promise<ExitCode> {
  const line = words.join(' ');
  if (undo && line) throw new UsageError('--undo takes back the last line whole, so give it no numbers');
  const isUndo = undo || line === 'undo';
  const items = await withTenuto(({ plans }) => (isUndo ? plans.undo(plan) : plans.done(line, plan)));
  if (json) printJson(items);
  else print(itemLines(items, colorsFor(process.stdout)).join('\n'));
  report(
    isUndo
      ? `Opened ${counted(items.length, 'item')} again.`
      : `Closed ${counted(items.length, 'item')}. \`tenuto plan done --undo\` takes that back.`,
  );
  return EXIT.ok;
}
