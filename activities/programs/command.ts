import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentProgram } from '../../dsl/programs';
import { findProgram } from '../../storage/find-program';
import { whyUnavailable } from '../../project/runners';
import type { Variables } from '../../project/variables';
import type { AgentSpec } from '../../protocol/step';
import { hiding } from '../../protocol/text';
import type { Spool } from '../../storage/spool';
import type { LentScreen } from '../../storage/terminal';
import { type ActivityContext, fatal } from '../context';
import { limitsOf } from '../limits/agent';
import { realPath } from '../sandbox/paths';
import { sandboxProgram } from '../sandbox/program';
import { rulesFor } from '../sandbox/rules';
import type { ConfinedJob } from '../sandbox/sandbox';
import { agentVariables } from '../sandbox/variables';
import type { ToolHook } from '../tools/tool';
import { abilitiesOf } from './abilities';
import type { ProgramHome } from './home';
import { lookupServerFor } from './lookup-server';
import type { Invocation, Program } from './program';
import type { Session } from './session';
import { findSessionFile } from './session-log';
import { stateFolder } from './state';

/** One invocation of a program. A turn has several only when one is interrupted or has to wait. */
export interface Launch {
  name: AgentProgram;
  program: Program;
  agent: AgentSpec;
  hooks: ToolHook[];
  job: Spool;
  /** The turn's part of the spool, and the size of its `stdout` when the job started. */
  log: Spool;
  logStart: number;
  prompt: string;
  model?: string;
  session?: Session;
  /** The session is another step's. It stays as it is, for other branches and for a `resume`. */
  forks: boolean;
  spentUsd: number;
  /** It is stopped once it has spent this. The reserve is for the request that takes it past. */
  remainingUsd: number;
  reserveUsd: number;
  stallMs: number;
  /** It shows its own interface there, and is given no prompt. */
  screen?: LentScreen;
}

/** Anything shorter is a placeholder, such as a local server takes, and may be an ordinary word. */
const KEY_LENGTH = 16;

export async function jobFor(
  activity: ActivityContext,
  launch: Launch,
  home: ProgramHome,
): Promise<ConfinedJob> {
  const { program, agent, job, prompt, model, session, remainingUsd, screen } = launch;
  const path = findProgram(agent.runner, activity.variables);
  if (!path) throw fatal(whyUnavailable(agent.runner, activity) ?? `\`${agent.runner}\` is gone`);

  const { cwd } = activity.context;
  const env = { ...agentVariables(activity, agent), ...loginOf(launch, activity, home) };
  const given = realPath(job.file('given'));
  mkdirSync(given, { recursive: true });
  const save = (name: string, content: string): string => {
    writeFileSync(join(given, name), content, { mode: 0o600 });
    return join(given, name);
  };
  const abilities = abilitiesOf(agent);
  const command = program.command({
    ...agent,
    prompt,
    cwd,
    env,
    model,
    session: session?.id,
    fork: forkFor(activity, launch),
    abilities,
    lookups: lookupServerFor(launch, save),
    permissions: limitsOf(activity, agent),
    remainingUsd,
    isSandboxed: sandboxProgram(activity) !== undefined,
    isInteractive: screen !== undefined,
    save,
  });
  const plain = {
    argv: [path, ...command.args],
    cwd,
    env: { ...env, ...screen?.variables, ...command.env },
    terminal: screen,
    stdin: command.stdin ?? prompt,
    rules: rulesFor('read', [given]),
  };
  return activity.settings.sandbox === 'off' ? plain : home.enter(plain, model);
}

function forkFor(activity: ActivityContext, launch: Launch): Invocation['fork'] {
  const { forks, session, program } = launch;
  if (!forks || !session) return undefined;
  return { file: program.log && findSessionFile(program.log, stateFolder(activity, launch), session.id) };
}

/** Masks the run's secrets, and the program's keys, which an error or a reply may repeat. */
export function maskFor(launch: Launch, activity: ActivityContext, home: ProgramHome): <T>(data: T) => T {
  const keys = Object.entries(loginOf(launch, activity, home)).filter(
    ([name, value]) => /KEY|TOKEN|SECRET|PASSWORD/.test(name) && value.length >= KEY_LENGTH,
  );
  const hideKeys = hiding(keys.map(([, key]) => key));
  return (data) => hideKeys(activity.mask(data));
}

function loginOf({ program, model }: Launch, { variables }: ActivityContext, home: ProgramHome): Variables {
  const usual = Object.fromEntries(
    [home.dotenv(), variables]
      .flatMap((set) => Object.entries(set))
      .filter(([name, value]) => value && program.login.includes(name)),
  );
  return { ...home.wanted(model), ...usual };
}
