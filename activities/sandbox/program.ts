import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMark } from '../../project/locations';
import { findSandbox, type SandboxSearch, withPathOutside } from '../../project/sandbox';
import type { Variables } from '../../project/variables';
import { type ActivityContext, fatal } from '../context';
import { ancestorsOf, isWithin } from './paths';
import { tellRun, verdictsOf } from './permissions';
import { userHome } from './policy';

const POLL_MS = 200;
/** Trying a broken sandbox starts a process. */
const POLLS_PER_TRY = 10;

/** The program that makes this run's sandboxes. Nothing if there is none and the settings allow that. */
export function sandboxProgram(activity: ActivityContext): string | undefined {
  return search(activity).program;
}

/** The same, for a command that is about to start. With none, it waits until there is one, or a person has decided. */
export async function awaitSandbox(
  activity: ActivityContext,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { program, problem } = search(activity);
  if (problem === undefined || activity.settings.sandbox === 'off') return program;
  const permission = { kind: 'sandbox', problem } as const;
  for (let polls = 0; ; polls++) {
    const verdict = verdictsOf(activity).read(permission);
    if (verdict === 'no') throw fatal(`no command was run, since ${problem}`);
    if (verdict) return undefined;
    if (polls === 0) await tellRun(activity, { type: 'request', permission });
    await sleep(POLL_MS, undefined, { signal });
    const mended = polls % POLLS_PER_TRY === 0 && sandboxProgram(activity);
    if (!mended) continue;
    await tellRun(activity, { type: 'withdraw', permission });
    return mended;
  }
}

/** For programs that run outside the sandbox. A project that is the whole home keeps the home's programs. */
export function trustedVariables({
  context,
  variables,
}: {
  context: { cwd: string; project: string };
  variables: Variables;
}): Variables {
  const home = userHome(variables);
  const { cwd, project } = context;
  // Commands may write in all of a monorepo.
  const repository =
    [project, ...ancestorsOf(project)].find((folder) => isMark(join(folder, '.git'))) ?? project;
  return withPathOutside(
    [cwd, project, repository].filter((folder) => !isWithin(home, folder)),
    variables,
  );
}

function search(activity: ActivityContext): SandboxSearch {
  const { settings } = activity;
  const found = findSandbox({ variables: trustedVariables(activity), settings });
  if (found.problem && settings.sandbox === 'required')
    throw fatal(`\`sandbox\` is required, but ${found.problem}`);
  return found;
}
