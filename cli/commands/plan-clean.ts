import { printableLine } from '../../display/printable';
import { counted } from '../../display/words';
import { shortCommit } from '../../features/plans/branches';
import type { CleanOptions } from '../../index';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { type JsonOption, print, printJson } from '../terminal/output';

export default async function planClean(
  plan: string | undefined,
  { json, ...options }: CleanOptions & JsonOption,
): Promise<ExitCode> {
  const result = await withTenuto(({ plans }) => plans.clean(plan, options));
  const verb = options.dryRun ? 'Would remove' : 'Removed';
  const lines = [
    `${verb} ${counted(result.worktrees.length, 'worktree')}.`,
    ...result.branches.map(({ branch, commit }) => `${verb} ${branch} (${shortCommit(commit)})`),
    ...result.kept.map(({ branch, why }) => `Kept ${branch}: ${why}`),
  ];
  if (json) printJson(result);
  else print(lines.map(printableLine).join('\n'));
  return EXIT.ok;
}
