import type { ActivityContext } from '../../../activities/context';
import { limitsOf } from '../../../activities/limits/agent';
import { realPath } from '../../../activities/sandbox/paths';
import type { AgentSpec } from '../../../protocol/step';
import type { IndexPlace } from '../code-index';
import type { Asker } from './answers';

export function askerAt({ project, homePath, variables, settings: { searchModel } }: IndexPlace): Asker {
  const root = realPath(project);
  return {
    place: { project: root, homePath, variables, settings: { searchModel } },
    root,
    isInWorktree: false,
    closed: [],
    mayDownload: false,
  };
}

/** A step, in its own folder or worktree. */
export function askerIn(activity: ActivityContext, agent?: AgentSpec): Asker {
  const { context, home, variables, settings } = activity;
  const limits = agent && limitsOf(activity, agent);
  return {
    ...askerAt({ project: context.project, homePath: home.path, variables, settings }),
    root: realPath(context.cwd),
    isInWorktree: context.checkout !== undefined,
    closed: limits ? [limits.deny, limits.ask] : [],
    mayDownload: !agent,
  };
}
