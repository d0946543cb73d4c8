import { printable, printableLine } from '../../display/printable';
import { valueText } from '../../display/words';
import { isPlanFlow } from '../../features/plans/client/plans';
import { isOpen, type Run, type RunHandle, type RunStatus, type Tenuto } from '../../index';
import type { Presentation } from '../../protocol/schemas';
import { EXIT, type ExitCode } from '../exit';
import { PlanBoard } from '../plans/board';
import { FileNews } from '../snapshots/checkpoints';
import { widthOf, wrapProse } from '../terminal/layout';
import { colorsFor, type JsonOption, print, printJson, report } from '../terminal/output';
import { Screen } from '../terminal/screen';
import { commandLine } from '../terminal/words';
import { type Board, quietBoard, stepBoard } from './board';
import { failureScreen } from './failure-screen';
import { LiveDisplay } from './live';
import { outline } from './outline';
import { PlainDisplay } from './plain';
import { offerPromotion } from './promote';
import { menuHeight, offerRecovery } from './recover';

export interface FollowOptions extends JsonOption {
  headless?: boolean;
  /** Print the run's id, and do not follow it. */
  detach?: boolean;
  /** Given for a run that ends with this command, and that no other can reach. It stops the following. */
  ephemeralStop?: AbortSignal;
  /** Takes secrets out of progress that others will read. */
  hide?: (text: string) => string;
}

const EXIT_CODES: Partial<Record<RunStatus, ExitCode>> = {
  completed: EXIT.ok,
  failed: EXIT.failed,
  cancelled: EXIT.failed,
  rejected: EXIT.rejected,
};

const colors = colorsFor(process.stderr);

/** What `run`, `watch` and `resume` do: show progress until the run ends, then print its result. */
export async function follow(tenuto: Tenuto, handle: RunHandle, options: FollowOptions): Promise<ExitCode> {
  if (options.detach) return detach(handle, options);
  const { json, headless, ephemeralStop } = options;
  const interactive = Screen.canAsk() && !headless;
  const presentation = await handle.presentation();
  const board = await boardFor(tenuto, handle, presentation);
  // A plan's work is on its branches, and a quiet run's is plumbing.
  const news = presentation.quiet || board instanceof PlanBoard ? undefined : new FileNews(tenuto, colors);
  const run = await show(handle, board, news, interactive, options);
  const next = run.status === 'completed' && run.vars.next_run;
  // A flow that has started another run hands its follower over to it.
  if (next && typeof next === 'string') {
    if (run.output !== next) report(`${printable(valueText(run.output))}\n`);
    return follow(tenuto, await tenuto.find(next), options);
  }
  const offersRecovery = run.status === 'failed' && board.resumes && interactive && !json;
  conclude(run, board, options, offersRecovery ? menuHeight() : 0);
  if (offersRecovery) {
    const resumed = await offerRecovery(tenuto, handle, run);
    if (resumed) return follow(tenuto, resumed, options);
  }
  if (run.status === 'completed' && interactive && !json && !presentation.quiet)
    await offerPromotion(handle, tenuto);
  if (headless && needsPerson(run)) return EXIT.waiting;
  // A script that is interrupted must not take the run for completed.
  return EXIT_CODES[run.status] ?? (interactive && !ephemeralStop ? EXIT.ok : EXIT.interrupted);
}

async function detach(handle: RunHandle, { json }: JsonOption): Promise<ExitCode> {
  if (json) printJson(await handle.status());
  else print(printableLine(handle.id));
  report(`Started. Follow it with: ${commandLine('watch', handle.id)}`);
  return EXIT.ok;
}

async function boardFor(
  tenuto: Tenuto,
  handle: RunHandle,
  { quiet, transient }: Presentation,
): Promise<Board> {
  if (quiet) return quietBoard(!transient);
  const flow = await handle.plan();
  if (flow && isPlanFlow(flow)) return new PlanBoard(tenuto.plans, handle);
  return stepBoard(flow ? outline(flow) : []);
}

/** Returns the run as it was last seen. */
async function show(
  handle: RunHandle,
  board: Board,
  news: FileNews | undefined,
  interactive: boolean,
  { headless, ephemeralStop, hide }: FollowOptions,
): Promise<Run> {
  report(colors.bold(printableLine(handle.id)));
  const leaving = new AbortController();
  const leave = (): void => leaving.abort();
  const display = Screen.isPossible()
    ? new LiveDisplay(handle, board, interactive, leave, !ephemeralStop)
    : new PlainDisplay(board, !ephemeralStop, hide);
  process.once('SIGINT', leave);

  let run: Run | undefined;
  try {
    for await (run of handle.watch({
      signal: AbortSignal.any([leaving.signal, ephemeralStop ?? leaving.signal]),
    })) {
      await board.refresh?.(run);
      display.say((await news?.lines(run)) ?? []);
      display.update(run);
      if (headless && needsPerson(run)) break;
    }
  } finally {
    process.off('SIGINT', leave);
    display.close(run);
  }
  return run ?? handle.status();
}

/** Nothing but a person can move it. */
function needsPerson({ questions, steps, waitsForDailyBudget: wait }: Run): boolean {
  return (
    (questions.length > 0 || Boolean(wait?.askedIn ?? wait?.isDeclined)) &&
    questions.every(({ deadline }) => !deadline) &&
    !steps.some(({ status }) => status === 'running')
  );
}

/** `reserved` is how many lines will follow. */
function conclude(
  run: Run,
  board: Board,
  { json, ephemeralStop, hide = (text) => text }: FollowOptions,
  reserved: number,
): void {
  const { id, status, error, output } = run;
  const next = status === 'failed' && !ephemeralStop ? board.nextSteps(run) : [];
  if (error ?? status === 'failed') report(hide(failureScreen(run, board, next, reserved).join('\n')));
  if (ephemeralStop && isOpen(status)) return;
  if (isOpen(status)) report(`It goes on without this terminal: ${commandLine('watch', id)}`);
  if (json) return printJson(run);
  // A failed run's output is a log, of which the person has just been shown what matters.
  if (status === 'failed' && (process.stdout.isTTY || board.failure)) return;
  const text = output === null || status === 'rejected' ? '' : valueText(output);
  if (text !== '') print(process.stdout.isTTY ? wrapProse(printable(text), widthOf(process.stdout)) : text);
}
