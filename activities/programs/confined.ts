import { type ActivityContext, detachSignal } from '../context';
import { hasStarted, type JobEnd } from '../jobs/job';
import { endProcesses } from '../jobs/processes';
import { sandboxFor } from '../limits/agent';
import { readEvents } from '../sandbox/network/events';
import { networkLog } from '../sandbox/network/rules';
import { entryAt } from '../sandbox/paths';
import { verdictsOf } from '../sandbox/permissions';
import type { ConfinedJob, Sandbox } from '../sandbox/sandbox';
import { agentVariables } from '../sandbox/variables';
import { settleWatches } from '../sandbox/watch';
import { mayWriteByShell } from './abilities';
import { changesIn } from './changes';
import { jobFor, type Launch } from './command';
import type { End } from './end';
import { ProgramHome } from './home';
import { answerLookup } from './lookup-server';
import { serveRelay, withRelay } from './relay';

/** One invocation of a program in its sandbox, and all that passes between it and the outside. */
export class ConfinedProgram {
  readonly home: ProgramHome;
  private readonly ending = new AbortController();
  private running?: Promise<JobEnd>;

  private constructor(
    private readonly activity: ActivityContext,
    private readonly launch: Launch,
    private readonly sandbox: Sandbox,
  ) {
    this.home = new ProgramHome(activity, launch, launch.job);
  }

  static async open(activity: ActivityContext, launch: Launch): Promise<ConfinedProgram> {
    const { program, agent } = launch;
    const onlyReads = agent.readOnly || (program.readsByShell && !mayWriteByShell(agent));
    return new ConfinedProgram(activity, launch, await sandboxFor(activity, agent, onlyReads === true));
  }

  /** Starts it, or attaches to it. */
  run(): Promise<JobEnd> {
    return (this.running ??= this.watch(AbortSignal.any([detachSignal(), this.ending.signal])));
  }

  private async watch(signal: AbortSignal): Promise<JobEnd> {
    const { activity, launch, sandbox } = this;
    const { agent, job, session } = launch;
    const isNewReview = agent.base === 'code-reviewer' && !session && !hasStarted(job);
    const changes = isNewReview
      ? await changesIn(sandbox, job.part('changes'), agentVariables(activity, agent), signal)
      : '';
    const describe = async (): Promise<ConfinedJob> =>
      withRelay(
        await jobFor(activity, { ...launch, prompt: activity.unseal(launch.prompt) + changes }, this.home),
        job,
      );
    return sandbox.run(job, describe, signal);
  }

  /** Call it often while the program runs. */
  async serve(): Promise<void> {
    const { job, agent, hooks } = this.launch;
    await this.home.shareLogin();
    await serveRelay(job, async (request) => {
      const found = await answerLookup(this.activity, this.launch, request);
      if (found !== undefined) return found;
      const answers = await Promise.all(
        hooks.flatMap((hook) => hook.answer?.(request, this.activity, agent) ?? []),
      );
      return answers.join('');
    });
  }

  /** For a person, who is asked about running with no sandbox, or about a host. */
  isWaiting(): boolean {
    const { activity, launch } = this;
    if (!hasStarted(launch.job)) return true;
    const log = networkLog(launch.job);
    if (Date.now() - (entryAt(log)?.mtimeMs ?? 0) > activity.settings.hostWaitSeconds * 1000) return false;
    return readEvents(log).some(
      (event) => event.type === 'asked' && !verdictsOf(activity).read({ kind: 'network', host: event.host }),
    );
  }

  /** Ends whatever is left of it, and tidies up. */
  async end(): Promise<void> {
    this.ending.abort();
    await this.running?.catch(() => undefined);
    await endProcesses(this.launch.job.name);
    await settleWatches(this.activity.home);
    await this.home.leave();
  }

  /** Adds to the reason of a failure what the sandbox refused. */
  async explain(end: End): Promise<void> {
    if (!('reason' in end)) return;
    const why = await this.sandbox.explain(this.launch.job);
    if (why) end.reason += `\n${why}`;
  }
}
