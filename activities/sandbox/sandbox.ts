import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { namedCluster } from '../../project/cluster';
import { PACKAGE_ROOT } from '../../project/locations';
import { findSandbox, withPathOutside } from '../../project/sandbox';
import type { Variables } from '../../project/variables';
import { Scratch } from '../../storage/scratch';
import type { Spool } from '../../storage/spool';
import { type ActivityContext, fatal } from '../context';
import { bashOf, type Job, type JobEnd, runJob } from '../jobs/job';
import { JOB_VARIABLE } from '../jobs/process-table';
import { endProcesses } from '../jobs/processes';
import { bubblewrapOptions } from './bubblewrap';
import { type Confinement, INNER } from './confinement';
import { entryAt, isWithin, realPath } from './paths';
import { Policy, userHome } from './policy';
import { findRepository } from './repository';
import { seatbeltProfile } from './seatbelt';
import { shellVariables } from './shell-variables';
import { survey } from './survey';
import { settleWatches, startWatch } from './watch';

const LAUNCHER = join(PACKAGE_ROOT, 'dist', 'activities', 'sandbox', 'launcher.js');
/** The command comes on stdin, since an argument is limited to 128 KB and the spool is hidden. */
const READ_AND_RUN = 'exec 2>&1; __tenuto_script=$(cat); exec < /dev/null; eval "$__tenuto_script"';
const FOR_THE_LAUNCHER = /^(PATH|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/i;
const FOR_GIT = /^(PATH|HOME|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/;

/** The program that makes this run's sandboxes. Nothing if there is none and the settings allow that. */
export function sandboxProgram(activity: ActivityContext): string | undefined {
  const { settings } = activity;
  const { program, problem } = findSandbox({ variables: trustedVariables(activity), settings });
  if (problem && settings.sandbox === 'required') throw fatal(`\`sandbox\` is required, but ${problem}`);
  return program;
}

export function scratchOf({ home, context }: ActivityContext): Scratch {
  const { path } = home.scratch(context.scratch ?? context.spool);
  const name = context.spool.replace(/\/.*|$/, '/scratch');
  const wasMade = home.starts.has(name);
  if (wasMade && !existsSync(path)) {
    throw fatal(
      `the scratch folder ${path} has gone missing, with what this run's agents kept there. \`tenuto resume\` goes on with an empty one`,
    );
  }
  const scratch = new Scratch(realPath(path)).create();
  if (!wasMade) home.starts.add(name);
  return scratch;
}

/** Where one agent's tools work. */
export class Sandbox {
  private constructor(
    private readonly activity: ActivityContext,
    private readonly program: string | undefined,
    readonly policy: Policy,
  ) {}

  static async open(activity: ActivityContext, readOnly: boolean): Promise<Sandbox> {
    const { context, home, variables } = activity;
    const cwd = realPath(context.cwd);
    // Git is asked once for each step, and again if the agent starts a repository.
    const record = activity.step.part(entryAt(join(cwd, '.git')) ? 'repository' : 'outer-repository');
    const { repository } = await record.once(async () => ({
      repository: await findRepository(cwd, userHome(variables), only(FOR_GIT, trustedVariables(activity))),
    }));
    const site = {
      cwd,
      project: realPath(context.project),
      tenutoHome: home.path,
      scratch: scratchOf(activity),
    };
    return new Sandbox(
      activity,
      sandboxProgram(activity),
      new Policy({ ...site, repository, readOnly, variables }),
    );
  }

  /** Runs a shell command as a job. Nothing that it starts outlives it. */
  async runShell(
    spool: Spool,
    { command, variables, timeoutMs }: { command: string; variables: Variables; timeoutMs: number },
    signal: AbortSignal,
  ): Promise<JobEnd> {
    const describe = async (): Promise<Job> => ({
      ...(await this.shell(spool, variables)),
      stdin: command,
      stdoutIsLog: true,
      timeoutMs,
    });
    const end = await runJob(spool, describe, signal);
    // On Linux, a sandbox takes its processes with it.
    if (!this.program || process.platform !== 'linux') await endProcesses(spool.name);
    await settleWatches(this.activity.home);
    return end;
  }

  /** The command line that runs one of Tenuto's own programs within these bounds, with no network. */
  async offline(argv: string[]): Promise<string[]> {
    if (!this.program) return argv;
    const confinement = await this.confinement(this.program, argv);
    const options =
      process.platform === 'darwin' ? ['-p', seatbeltProfile(confinement)] : bubblewrapOptions(confinement);
    return [this.program, ...options, ...argv];
  }

  private async shell(spool: Spool, given: Variables): Promise<Job> {
    const { activity, program, policy } = this;
    const { cwd } = policy.site;
    const env = { ...given, ...(await shellVariables(policy, program !== undefined)) };
    const argv = [bashOf(env), '-c', READ_AND_RUN];
    if (!program) return { argv, cwd, env };

    const confinement = await this.confinement(program, argv);
    if (!policy.site.readOnly) await startWatch(activity.home, spool, policy, confinement.rules);
    writeFileSync(spool.file('sandbox.json'), JSON.stringify(confinement));
    const inner = Object.entries({ ...env, PWD: cwd, [JOB_VARIABLE]: spool.name });
    return {
      argv: [process.execPath, LAUNCHER, spool.file('sandbox.json')],
      cwd,
      env: {
        ...only(FOR_THE_LAUNCHER, trustedVariables(activity)),
        ...Object.fromEntries(inner.map(([name, value]) => [`${INNER}${name}`, value])),
      },
    };
  }

  private async confinement(program: string, argv: string[]): Promise<Confinement> {
    const { cwd, scratch } = this.policy.site;
    const emptyFile = join(scratch.provided, 'empty');
    writeFileSync(emptyFile, '');
    const local = this.activity.home.server.state();
    const server = {
      ports: local ? [local.port, local.uiPort] : [],
      host: namedCluster(this.activity.variables)?.address.replace(/:\d+$/, ''),
    };
    return { program, rules: await survey(this.policy), cwd, emptyFile, argv, server };
  }
}

/** For programs that run outside the sandbox. A project that is the whole home keeps the home's programs. */
function trustedVariables({ context, variables }: ActivityContext): Variables {
  const home = userHome(variables);
  return withPathOutside(
    [context.cwd, context.project].filter((folder) => !isWithin(home, folder)),
    variables,
  );
}

function only(names: RegExp, variables: Variables): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => names.test(name)));
}
