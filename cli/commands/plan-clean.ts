import type { CleanOptions } from '../../client';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { type JsonOption, print, printJson } from '../terminal/output';
import { printableLine } from '../terminal/printable';
import { counted, short } from '../terminal/words';

export default async function planClean(
  plan: string | undefined,
  { json, ...options }: CleanOptions & JsonOption,
): Promise<ExitCode> {
  const cleaning = await withTenuto(({ plans }) => plans.clean(plan, options));
  const verb = options.dryRun ? 'Would remove' : 'Removed';
  const lines = [
    `${verb} ${counted(cleaning.worktrees.length, 'worktree')}.`,
    ...cleaning.branches.map(({ branch, commit }) => `${verb} ${branch} (${short(commit)})`),
    ...cleaning.kept.map(({ branch, why }) => `Kept ${branch}: ${why}`),
  ];
  if (json) printJson(cleaning);
  else print(lines.map(printableLine).join('\n'));
  return EXIT.ok;
}
