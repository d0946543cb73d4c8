import { printableLine } from '../../display/printable';
import { walk } from '../../dsl/walk';
import { withEphemeralHome } from '../../features/events/ci/ephemeral-home';
import { readKeptRun } from '../../features/events/ci/kept-runs';
import { hidingSecrets } from '../../features/events/ci/secrets';
import type { CompiledFlow, Question, StartOptions, Tenuto } from '../../index';
import { UsageError } from '../../project/errors';
import { DAILY_BUDGET_QUESTION } from '../../protocol/daily-budget';
import { lastingHome } from '../../storage/ephemeral';
import { Home } from '../../storage/home';
import { EXIT, type ExitCode } from '../exit';
import { follow, type FollowOptions } from '../follow/follow';
import { withTenuto } from '../session';
import { printJson, report } from '../terminal/output';
import { Screen } from '../terminal/screen';
import { commandLine } from '../terminal/words';

/** `run --ephemeral`: the run gets a server of its own, and both end with this command. */
export async function runEphemeral(
  { homePath, project }: Tenuto['workspace'],
  flow: CompiledFlow,
  start: StartOptions,
  options: FollowOptions,
): Promise<ExitCode> {
  refuseEndlessWait(flow);
  // No other terminal knows of this server.
  const headless = options.headless === true || !Screen.canAsk();

  const { id, code } = await withEphemeralHome(new Home(homePath), (home) =>
    withTenuto(
      async (tenuto) => {
        const handle = await tenuto.start(flow, { ...start, unattended: headless });
        // Before this, a signal ends the command at once, so that no run starts after it.
        const stopping = new AbortController();
        for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopping.abort());
        const hide = hidingSecrets(tenuto.workspace.environment);
        const following = { ...options, headless, hide, ephemeralStop: stopping.signal };
        const code = await follow(tenuto, handle, following);
        if (code === EXIT.interrupted) report('The run is cancelled. Cleaning up.');
        return { id: handle.id, code };
      },
      { ...process.env, TENUTO_HOME: home },
    ),
  );

  const run = readKeptRun(lastingHome(homePath), project, id)?.run;
  if (code === EXIT.waiting)
    report(
      `Nobody can answer here, so ${printableLine(id)} is cancelled. ${adviceFor(run?.questions[0], flow)}`,
    );
  // `follow` has printed a run that ended by itself.
  if (options.json && (code === EXIT.waiting || code === EXIT.interrupted))
    printJson(run ?? { error: { message: `${id} is cancelled` } });
  if (run) report(`Its server is gone. For a summary: ${commandLine('status', id, '--markdown')}`);
  return code;
}

function refuseEndlessWait({ body }: CompiledFlow): void {
  for (const node of walk(body))
    if (node.kind === 'wait-for' && node.timeoutMs === undefined)
      throw new UsageError(
        `no other terminal can send an ephemeral run an event, so give \`@wait-for(${node.event})\` a \`timeout\``,
      );
}

/** With no question, the run waited because a person had refused more for today. */
function adviceFor(question: Question | undefined, { body }: CompiledFlow): string {
  const name = question?.name ?? DAILY_BUDGET_QUESTION;
  if (name === DAILY_BUDGET_QUESTION) return 'To allow more today, set TENUTO_DAILY_BUDGET.';
  if (name === 'budget') return 'To allow more, raise that budget.';
  const kind = [...walk(body)].find((node) => 'name' in node && node.name.replace(/^@/, '') === name)?.kind;
  if (kind === 'checkpoint') return 'A fallback answers for you: see --fallback.';
  return kind === 'ask' ? 'A `default` answers for you.' : 'Its question is in its summary.';
}
