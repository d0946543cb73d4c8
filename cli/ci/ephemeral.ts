import { printableLine } from '../../display/printable';
import { withEphemeralHome } from '../../features/events/ci/ephemeral-home';
import { readKeptRun } from '../../features/events/ci/kept-runs';
import type { CompiledFlow, StartOptions, Tenuto } from '../../index';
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
  // No other terminal knows of this server.
  const headless = options.headless === true || !Screen.canAsk();

  const { id, code } = await withEphemeralHome(new Home(homePath), (home) =>
    withTenuto(
      async (tenuto) => {
        const handle = await tenuto.start(flow, { ...start, unattended: headless });
        // Before this, a signal ends the command at once, so that no run starts after it.
        const stopping = new AbortController();
        for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopping.abort());
        const following = { ...options, headless, ephemeralStop: stopping.signal };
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
      `Nobody can answer here, so ${printableLine(id)} is cancelled. A fallback answers for you: see --fallback.`,
    );
  // `follow` has printed a run that ended by itself.
  if (options.json && (code === EXIT.waiting || code === EXIT.interrupted))
    printJson(run ?? { error: { message: `${id} is cancelled` } });
  if (run) report(`Its server is gone. For a summary: ${commandLine('status', id, '--markdown')}`);
  return code;
}
