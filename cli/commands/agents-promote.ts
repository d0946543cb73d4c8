import type { SaveOptions } from '../../project/agents/files';
import { promoteAgent } from '../../project/agents/promote';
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
    const flow = await (await tenuto.find(run)).plan();
    return promoteAgent(tenuto.workspace, flow, name, options);
  });
  const skipped = promoted.status === 'skipped';
  if (options.json) printJson(promoted);
  else (skipped ? report : print)(promotionLines(promoted).join('\n'));
  return skipped ? EXIT.failed : EXIT.ok;
}
