import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { type JsonOption, printJson, report } from '../terminal/output';

export default async function down({ json }: JsonOption): Promise<ExitCode> {
  const stopped = await withTenuto((tenuto) => tenuto.services.down());
  const count = stopped.workers.length;
  const what = [
    stopped.server && 'the server',
    count > 0 && (count === 1 ? '1 worker' : `${count} workers`),
  ].filter(Boolean);
  if (json) printJson(stopped);
  else
    report(
      what.length > 0
        ? `Stopped ${what.join(' and ')}. Open runs go on with the next command.`
        : 'Nothing was running.',
    );
  return EXIT.ok;
}
