import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Variables } from '../../project/variables';
import { lastingHome } from '../../storage/ephemeral';
import { readJson } from '../../storage/files';
import { DIST } from '../../storage/package';
import { Scratch } from '../../storage/scratch';
import type { Spool } from '../../storage/spool';
import { type ActivityContext, fatal } from '../context';
import { bashOf, hasStarted, type Job, type JobEnd, runJob } from '../jobs/job';
import { JOB_VARIABLE } from '../jobs/process-table';
import { endProcesses } from '../jobs/processes';
import { bubblewrapOptions } from './bubblewrap-options';
import { planSandbox, portsOf, PROXY_PORT } from './bubblewrap-plan';
import { type Confinement, INNER } from './confinement';
import { explainFailure } from './explain';
import { askingAboutHosts } from './network/questions';
import { type NetworkOpenings, networkRules } from './network/rules';
import { copyHardLinks } from './packages/hard-links';
import { providePackages } from './packages/provide';
import { LOGINS } from './packages/registry';
import { entryAt, realPath } from './paths';
import { runSpool, tellRun } from './permissions';
import { type FileLimits, Policy, userHome } from './policy';
import { awaitSandbox, sandboxProgram, trustedVariables } from './program';
import { startedQuickly } from './quick-start';
import { findRepository } from './repository';
import { type Rule, withRules } from './rules';
import { seatbeltProfile } from './seatbelt';
import { shellVariables } from './shell-variables';
import { survey } from './survey';
import { settleWatches, startWatch } from './watch';

const LAUNCHER = join(DIST, 'activities', 'sandbox', 'launcher.js');
const CONFINEMENT = 'sandbox.json';
const EXPLAINED_BYTES = 16_000;
/** The command comes on stdin, since an argument is limited to 128 KB and the spool is hidden. */
const READ_AND_RUN =
  'exec 2>&1; IFS= read -r -d "" __tenuto_script; exec < /dev/null; eval "$__tenuto_script"';
const FOR_THE_LAUNCHER = /^(PATH|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS)$/i;
const FOR_GIT = /^(PATH|HOME|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/;

/** A job, and what its sandbox opens beside the policy and the settings. */
export interface ConfinedJob extends Job, NetworkOpenings {
  /** These win over the policy's rules for the same paths. */
  rules?: Rule[];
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

/** Where one agent, or one command that tests an agent's work, is confined. */
export class Sandbox {
  private constructor(
    private readonly activity: ActivityContext,
    readonly policy: Policy,
    private readonly jobRules: Rule[],
  ) {}

  /** Each of its jobs has `jobRules`, beside its own. */
  static async open(
    activity: ActivityContext,
    readOnly: boolean,
    limits?: FileLimits,
    jobRules: Rule[] = [],
  ): Promise<Sandbox> {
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
      tenutoHome: lastingHome(home.path),
      scratch: scratchOf(activity),
    };
    return new Sandbox(
      activity,
      new Policy({
        ...site,
        repository,
        readOnly,
        variables,
        allow: activity.settings.allow,
        origin: context.checkout?.origin,
        limits,
      }),
      jobRules,
    );
  }

  /** Runs a shell command as a job. */
  runShell(
    spool: Spool,
    { command, variables, timeoutMs }: { command: string; variables: Variables; timeoutMs: number },
    signal: AbortSignal,
  ): Promise<JobEnd> {
    const argv = [bashOf(variables), '-c', READ_AND_RUN];
    const { cwd } = this.policy.site;
    return this.run(
      spool,
      () => ({ argv, cwd, env: variables, stdin: command, stdoutIsLog: true, timeoutMs }),
      signal,
    );
  }

  /** As `runJob`, within the sandbox. Nothing that the job starts outlives it. */
  async run(
    spool: Spool,
    describe: () => ConfinedJob | Promise<ConfinedJob>,
    signal: AbortSignal,
  ): Promise<JobEnd> {
    const { activity } = this;
    const program = hasStarted(spool) ? undefined : await awaitSandbox(activity, signal);
    const confined = async (): Promise<Job> => this.confine(spool, await describe(), program);
    const end = await askingAboutHosts(activity, spool, runJob(spool, confined, signal));
    // On Linux, a sandbox takes its processes with it.
    if (!spool.has(CONFINEMENT) || process.platform !== 'linux') await endProcesses(spool.name);
    await settleWatches(activity.home);
    return end;
  }

  /** For a job that failed: why the sandbox may be the cause, if it may. The run's `status` shows it too. */
  async explain(spool: Spool): Promise<string> {
    const confinement = readJson<Confinement>(spool.file(CONFINEMENT));
    // A job that an earlier version started has no rules for its network.
    if (!confinement?.network) return '';
    const output = `${spool.tail('stdout', EXPLAINED_BYTES)}\n${spool.tail('stderr', EXPLAINED_BYTES)}`;
    const message = this.activity.mask(explainFailure(confinement, this.policy, output).join('\n'));
    // The step's result says it in any case.
    if (message) await tellRun(this.activity, { type: 'blocked', message }).catch(() => undefined);
    return message;
  }

  /** The command line that runs one of Tenuto's own programs within these bounds, with no network. */
  async offline(argv: string[]): Promise<string[]> {
    const program = sandboxProgram(this.activity);
    if (!program) return argv;
    const bounds = await this.bounds();
    const options =
      process.platform === 'darwin' ? ['-p', seatbeltProfile(bounds)] : bubblewrapOptions(bounds);
    return [program, ...options, ...argv];
  }

  private async confine(spool: Spool, given: ConfinedJob, program: string | undefined): Promise<Job> {
    const { activity, policy } = this;
    const { rules: own = [], services, unwanted, ...job } = given;
    const rules = [...this.jobRules, ...own];
    const env = { ...job.env, ...(await shellVariables(policy, program !== undefined)) };
    if (!program) return { ...job, env };

    if (!policy.site.readOnly)
      await copyHardLinks(policy.roots, runSpool(activity), (argv) => this.offline(argv));
    const [bounds, packages] = await Promise.all([
      this.bounds(rules),
      providePackages(activity, policy, env),
    ]);
    const confinement: Confinement = {
      ...bounds,
      program,
      rules: withRules(bounds.rules, [...packages.rules, ...rules]),
      mounts: packages.mounts,
      cwd: job.cwd,
      argv: job.argv,
      network: networkRules(activity, spool, { services, unwanted }, packages.network),
    };
    if (!policy.site.readOnly)
      confinement.watched = await startWatch(activity.home, spool, policy, confinement.rules);
    const inner = { ...env, ...packages.variables, PWD: job.cwd, [JOB_VARIABLE]: spool.name };
    const quick = mayStartQuickly(confinement, given) ? planSandbox(confinement, inner) : undefined;
    writeFileSync(spool.file(CONFINEMENT), JSON.stringify({ ...confinement, guards: quick?.guards }));
    const launcher = {
      ...job,
      argv: [process.execPath, LAUNCHER, spool.file(CONFINEMENT)],
      env: {
        ...only(FOR_THE_LAUNCHER, trustedVariables(activity)),
        [LOGINS]: JSON.stringify(packages.logins),
        ...Object.fromEntries(Object.entries(inner).map(([name, value]) => [`${INNER}${name}`, value])),
      },
    };
    return quick
      ? startedQuickly(launcher, { options: quick.options, port: PROXY_PORT }, [program, ...job.argv])
      : launcher;
  }

  private async bounds(added: Rule[] = []): Promise<Pick<Confinement, 'rules' | 'cwd' | 'emptyFile'>> {
    const { cwd, scratch } = this.policy.site;
    const emptyFile = join(scratch.provided, 'empty');
    if (!existsSync(emptyFile)) writeFileSync(emptyFile, '');
    return { rules: await survey(this.policy, added), cwd, emptyFile };
  }
}

/**
 * An agent program needs its launcher at once, as the way to its model. So does a port of this machine: a client of the
 * proxy waits for an answer, but any other may send its data and end.
 */
function mayStartQuickly(confinement: Confinement, { services, terminal }: ConfinedJob): boolean {
  return process.platform === 'linux' && !services && !terminal && portsOf(confinement).length === 1;
}

function only(names: RegExp, variables: Variables): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => names.test(name)));
}
