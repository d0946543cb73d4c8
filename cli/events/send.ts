import { isUtf8 } from 'node:buffer';
import type { Command } from '@commander-js/extra-typings';
import { printableLine } from '../../display/printable';
import type { Value } from '../../dsl/compiled-flow';
import { MAX_EVENT_BYTES, TOO_LARGE } from '../../features/events/send';
import { parseJson } from '../../interpreter/values';
import { UsageError } from '../../project/errors';
import { command, exitWith } from '../command';
import { EXIT } from '../exit';
import { whoAmI } from '../follow/interview';
import { withTenuto } from '../session';
import { printJson, report } from '../terminal/output';

export function addSend(parent: Command): void {
  command(parent, 'send <run> <name> [data]', 'send an event to a @wait-for; - reads its data from stdin')
    .option('--id <id>', 'drop it if an event with this id was sent before')
    .action(
      exitWith(async (run, name, given = '', { id, json }) => {
        const data = dataIn(given === '-' ? await readInput() : given);
        return withTenuto(async (tenuto) => {
          const handle = await tenuto.find(run);
          const receipt = await tenuto.send(handle.id, name, data, { id, by: whoAmI() });
          if (json) printJson({ run: handle.id, ...receipt });
          report(
            printableLine(
              receipt.taken ? `${handle.id} took the event ${name}.` : `Not taken: ${receipt.reason}`,
            ),
          );
          return receipt.taken ? EXIT.ok : EXIT.failed;
        });
      }),
    );
}

/** Only a list or an object is parsed, so that `1.10` and `"quoted"` arrive as they were typed. */
function dataIn(text: string): Value {
  const parsed = parseJson(text);
  return typeof parsed === 'object' && parsed !== null ? parsed : text;
}

/** Without a BOM or the last line end. */
async function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_EVENT_BYTES) throw new UsageError(TOO_LARGE);
    chunks.push(chunk);
  }
  const input = Buffer.concat(chunks);
  if (!isUtf8(input)) throw new UsageError('the data is not UTF-8 text. Send the path of a file instead');
  return input.toString().replace(/^\ufeff|\r?\n$/g, '');
}
