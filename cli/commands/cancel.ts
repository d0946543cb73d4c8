import { printableLine } from '../../display/printable';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { type JsonOption, printJson, report } from '../terminal/output';

export default async function cancel(name: string, { json }: JsonOption): Promise<ExitCode> {
  const run = await withTenuto(async (tenuto) => (await tenuto.find(name)).cancel());
  const cancelled = run.status === 'cancelled';
  if (json) printJson(run);
  report(
    `${printableLine(run.id)} ${cancelled ? 'is cancelled' : `had already ended: it is ${run.status}`}.`,
  );
  return cancelled ? EXIT.ok : EXIT.failed;
}
