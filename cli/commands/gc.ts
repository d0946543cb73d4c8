import { printableLine } from '../../display/printable';
import { counted } from '../../display/words';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { type JsonOption, print, printJson, report } from '../terminal/output';

export default async function gc({ json, dryRun }: JsonOption & { dryRun?: boolean }): Promise<ExitCode> {
  const result = await withTenuto((tenuto) => tenuto.services.cleanUp({ dryRun }));
  if (json) {
    printJson(result);
    return EXIT.ok;
  }
  const blobs = `${counted(result.blobs, 'blob')} (${(result.blobBytes / 1e6).toFixed(1)} MB)`;
  print(`${dryRun ? 'Would remove' : 'Removed'} ${blobs} and the logs of ${counted(result.spools, 'run')}.`);
  for (const { name, asOf, entry } of result.others) {
    const kept = `All that was stored after ${asOf} is kept for ${name}, until its own clean-up has run.`;
    report(printableLine(`${kept} If that cluster is gone for good, delete ${entry}`));
  }
  return EXIT.ok;
}
