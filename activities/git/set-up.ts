import { existsSync } from 'node:fs';
import type { Worktree } from '../../storage/git/worktree';
import { keyOf, readState, type WorktreeState } from '../../storage/git/worktree-state';
import { Lock } from '../../storage/lock';
import { type ActivityContext, detachSignal } from '../context';
import { describeCheck, runCheck } from './check';

export class SetUpError extends Error {}

interface SetUp {
  command: string;
  cwd: string;
  timeoutMs?: number;
  /** The parts of the step's spool to run it in. The next is used if a run is interrupted. */
  parts: number[];
  /** Also if it has run here before. */
  isRepeated?: boolean;
}

/** Readies a worktree, unless that is done. What the command makes counts as set-up files, and tracked files are put back. */
export function setUpWorktree(activity: ActivityContext, worktree: Worktree, given: SetUp): Promise<void> {
  const { command, cwd, timeoutMs, parts, isRepeated } = given;
  const { repository, state } = worktree;

  const finish = async (job: NonNullable<WorktreeState['settingUp']>): Promise<void> => {
    const context = { ...activity.context, cwd, spool: job.spool, part: job.part };
    const isThere = existsSync(activity.home.spool(job.spool).part(job.part).path);
    const end = isThere ? await runCheck(activity, job.command, { context, timeoutMs }) : undefined;
    await worktree.setUpFiles.add(await worktree.undoSince(job.before));
    await worktree.remember({ settingUp: undefined, setUp: end?.check.passed ? job.command : undefined });
    // What became of another step's job is no failure of this one.
    if (!end || end.check.passed || job.spool !== activity.context.spool) return;
    if (end.wasInterrupted && job.part !== parts.at(-1)) return;
    throw new SetUpError(`the set-up ${describeCheck(end.check)}`);
  };

  const work = async (): Promise<void> => {
    const { setUp, settingUp } = readState(repository, state.branch) ?? {};
    Object.assign(state, { setUp, settingUp });
    // Its job outlives a worker, and a run that continues as new.
    if (settingUp) await finish(settingUp);
    else if (isRepeated) state.setUp = undefined;
    for (const part of parts) {
      if (state.setUp === command) return;
      activity.step.part(part).title(command);
      activity.step.report({ action: command });
      const before = await activity.step.part('set-up').once(() => worktree.changes(), detachSignal());
      const job = { command, spool: activity.context.spool, part, before };
      await worktree.remember({ setUp: undefined, settingUp: job });
      await finish(job);
    }
  };
  return Lock.during(repository.lockFile(`${keyOf(repository, state.branch)}-set-up`), work, detachSignal());
}
