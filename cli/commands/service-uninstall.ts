import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { type JsonOption, printJson, report } from '../terminal/output';

export default async function uninstall({ json }: JsonOption): Promise<ExitCode> {
  const { file, existed } = await withTenuto((tenuto) => tenuto.loginService.uninstall());
  if (json) printJson({ file, existed });
  report(existed ? `Removed ${file}. \`tenuto down\` stops what is running.` : 'No service is installed.');
  return EXIT.ok;
}
