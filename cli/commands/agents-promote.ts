import { promoteAgent, type SaveOptions } from '../../client/agents';
import { EXIT, type ExitCode } from '../exit';
import { promotionLines } from '../follow/promote';
import { withTenuto } from '../session';
import { type JsonOption, print, printJson, report } from '../terminal/output';

export default async function agentsPromote(
  run: string,
  name: string | undefined,
  options: SaveOptions & JsonOption,
): Promise<ExitCode> {
  const promoted = await withTenuto(async (tenuto) => {
    const plan = await (await tenuto.find(run)).plan();
    return promoteAgent(tenuto.workspace, plan, name, options);
  });
  const skipped = promoted.status === 'skipped';
  if (options.json) printJson(promoted);
  else (skipped ? report : print)(promotionLines(promoted).join('\n'));
  return skipped ? EXIT.failed : EXIT.ok;
}
