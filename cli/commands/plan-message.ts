import { printable } from '../../display/printable';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { type JsonOption, print, printJson } from '../terminal/output';

export default async function planMessage(
  text: string | undefined,
  { to, json }: JsonOption & { to?: string },
): Promise<ExitCode> {
  const messages = await withTenuto(({ plans }) => plans.message(text, to));
  if (json) printJson({ messages });
  else print(printable(messages) || (text ? 'Sent.' : 'No messages.'));
  return EXIT.ok;
}
