import { rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type Check, runCheck } from '../../../activities/git/check';
import { setUpWorktree } from '../../../activities/git/set-up';
import { foldersOf } from '../../../storage/git/worktree-include';
import type { TaskContext } from './context';

// The engine runs a plan's commands itself, as jobs, so that no agent's word stands in for them.

/** A command has a second part of the spool, in case its first run is interrupted. The set-up has the first two. */
const PARTS_EACH = 2;

export async function setUp(
  { activity, plan, worktree }: TaskContext,
  { isRepeated = false } = {},
): Promise<void> {
  const { setup: command, timeoutMs } = plan;
  if (command)
    await setUpWorktree(activity, worktree, {
      command,
      cwd: activity.context.cwd,
      timeoutMs,
      parts: [0, 1],
      isRepeated,
    });
}

/** Runs all of them, in order, and removes what they leave behind. */
export async function runChecks(context: TaskContext, commands: string[]): Promise<Check[]> {
  if (commands.length === 0) return [];
  const { worktree } = context;
  const before = await context.once('checks', () => worktree.changes());
  const checks: Check[] = [];
  for (const command of new Set(commands)) checks.push(await check(context, command, checks.length + 1));

  const made = await worktree.undoSince(before);
  // They may have changed what the set-up made, such as a cache.
  const setUpFiles = new Set(worktree.setUpFiles.paths());
  await worktree.setUpFiles.add(made.filter((path) => setUpFiles.has(path)));
  const fresh = made.filter((path) => !setUpFiles.has(path));
  const root = worktree.state.path;
  for (const path of fresh) await rm(join(root, path), { recursive: true, force: true });
  // Only those that are empty now.
  for (const folder of [...new Set(fresh.flatMap(foldersOf))].sort().reverse())
    if (!`${context.activity.context.cwd}/`.startsWith(join(root, folder)))
      await rmdir(join(root, folder)).catch(() => undefined);
  return checks;
}

async function check({ activity, plan }: TaskContext, command: string, index: number): Promise<Check> {
  for (let part = index * PARTS_EACH; ; part++) {
    activity.step.part(part).title(command);
    activity.step.report({ action: command });
    const end = await runCheck(activity, command, {
      context: { ...activity.context, part },
      timeoutMs: plan.timeoutMs,
    });
    if (!end.wasInterrupted || part % PARTS_EACH > 0) return end.check;
  }
}
