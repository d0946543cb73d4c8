import { writeFileSync } from 'node:fs';
import { findProgram } from '../../project/find-program';
import { whyUnavailable } from '../../project/runners';
import type { Variables } from '../../project/variables';
import type { AgentSpec } from '../../protocol/step';
import { hiding } from '../../protocol/text';
import type { Spool } from '../../storage/spool';
import { type ActivityContext, fatal } from '../context';
import type { Job } from '../jobs/job';
import { agentVariables } from '../sandbox/variables';
import { abilitiesOf } from './abilities';
import { changesIn } from './changes';
import type { Program } from './program';
import type { Session } from './session';

/** One invocation of a program. A turn has several only when one is interrupted or has to wait. */
export interface Launch {
  program: Program;
  agent: AgentSpec;
  job: Spool;
  /** The turn's part of the spool, and the size of its `stdout` when the job started. */
  log: Spool;
  logStart: number;
  prompt: string;
  model?: string;
  session?: Session;
  spentUsd: number;
  remainingUsd: number;
  stallMs: number;
}

/** Anything shorter is a placeholder, such as a local server takes, and may be an ordinary word. */
const KEY_LENGTH = 16;

export async function jobFor(activity: ActivityContext, launch: Launch): Promise<Job> {
  const { program, agent, job, model, session, remainingUsd } = launch;
  const path = findProgram(agent.runner, activity.variables);
  if (!path) throw fatal(whyUnavailable(agent.runner, activity) ?? `\`${agent.runner}\` is gone`);

  const { cwd } = activity.context;
  const env = { ...agentVariables(activity, agent), ...loginOf(program, activity) };
  const isNewReview = agent.base === 'code-reviewer' && !session;
  const prompt =
    activity.unseal(launch.prompt) +
    (isNewReview ? await changesIn(cwd, agentVariables(activity, agent)) : '');
  const save = (name: string, content: string): string => {
    writeFileSync(job.file(name), content, { mode: 0o600 });
    return job.file(name);
  };
  const abilities = abilitiesOf(agent);
  const command = program.command({
    ...agent,
    prompt,
    cwd,
    env,
    model,
    session: session?.id,
    abilities,
    remainingUsd,
    save,
  });
  return {
    argv: [path, ...command.args],
    cwd,
    env: { ...env, ...command.env },
    stdin: command.stdin ?? prompt,
  };
}

/** Masks the run's secrets, and the program's keys, which an error or a reply may repeat. */
export function maskFor(program: Program, activity: ActivityContext): <T>(data: T) => T {
  const keys = Object.entries(loginOf(program, activity)).filter(
    ([name, value]) => /KEY|TOKEN/.test(name) && value.length >= KEY_LENGTH,
  );
  const hideKeys = hiding(keys.map(([, key]) => key));
  return (data) => hideKeys(activity.mask(data));
}

function loginOf({ login }: Program, { variables }: ActivityContext): Variables {
  return Object.fromEntries(
    Object.entries(variables).filter(([name, value]) => value && login.includes(name)),
  );
}
