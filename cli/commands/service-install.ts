import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { type JsonOption, printJson, report } from '../terminal/output';

export default async function install({ json }: JsonOption): Promise<ExitCode> {
  const { file, existed, hint } = await withTenuto((tenuto) => tenuto.loginService.install());
  if (json) printJson({ file, existed });
  report(`${existed ? 'Updated' : 'Installed'} ${file}. The server and workers start at every login.`);
  if (hint) report(hint);
  return EXIT.ok;
}
