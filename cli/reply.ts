import { printableLine } from '../display/printable';
import type { Reply } from '../index';
import { EXIT, type ExitCode } from './exit';
import { whoAmI } from './follow/interview';
import { withTenuto } from './session';
import { type JsonOption, printJson, report } from './terminal/output';

/** Sends an answer, and says whether the run took it. */
export function reply(run: string, answer: Reply, { json }: JsonOption): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const handle = await tenuto.find(run);
    const receipt = await handle.answer({ ...answer, by: whoAmI() });
    if (json) printJson({ run: handle.id, ...receipt });
    report(
      printableLine(
        receipt.taken
          ? `${handle.id} took your answer to ${receipt.question}.`
          : `Not taken: ${receipt.reason}`,
      ),
    );
    return receipt.taken ? EXIT.ok : EXIT.failed;
  });
}
