import { isOpen, type Run, type RunHandle, type RunStatus } from '../../client';
import { EXIT, type ExitCode } from '../exit';
import { colorsFor, type JsonOption, print, printJson, report } from '../terminal/output';
import { printable, printableLine } from '../terminal/printable';
import { Screen } from '../terminal/screen';
import { commandLine, valueText } from '../terminal/words';
import { LiveDisplay } from './live';
import { outline } from './outline';
import { PlainDisplay } from './plain';

export interface FollowOptions extends JsonOption {
  headless?: boolean;
}

const EXIT_CODES: Partial<Record<RunStatus, ExitCode>> = {
  completed: EXIT.ok,
  failed: EXIT.failed,
  cancelled: EXIT.failed,
  rejected: EXIT.rejected,
};

const colors = colorsFor(process.stderr);

/** What `run` and `watch` do: show progress until the run ends, then print its result. */
export async function follow(handle: RunHandle, { json, headless }: FollowOptions): Promise<ExitCode> {
  report(colors.bold(printableLine(handle.id)));
  const leaving = new AbortController();
  const plan = await handle.plan();
  const rows = plan ? outline(plan) : [];
  const display = Screen.isPossible()
    ? new LiveDisplay(handle, rows, Screen.canAsk() && !headless, () => leaving.abort())
    : new PlainDisplay(rows);
  process.once('SIGINT', () => leaving.abort());

  let run: Run | undefined;
  try {
    for await (run of handle.watch({ signal: leaving.signal })) {
      display.update(run);
      if (headless && needsPerson(run)) break;
    }
  } finally {
    display.close(run);
  }
  run ??= await handle.status();
  conclude(run, json);
  if (headless && needsPerson(run)) return EXIT.waiting;
  // A script that is interrupted must not take the run for completed.
  return EXIT_CODES[run.status] ?? (Screen.canAsk() && !headless ? EXIT.ok : EXIT.interrupted);
}

/** Nothing but a person can move it. */
function needsPerson({ questions, steps }: Run): boolean {
  return (
    questions.length > 0 &&
    questions.every(({ deadline }) => !deadline) &&
    !steps.some(({ status }) => status === 'running')
  );
}

function conclude(run: Run, json: boolean | undefined): void {
  const { id, status, error, output } = run;
  if (error) report(`${colors.red(`${printableLine(error.step)}:`)} ${printable(ends(error.message))}`);
  if (status === 'failed') report(colors.dim(`More: ${commandLine('logs', id)}`));
  if (isOpen(status)) report(`It goes on without this terminal: ${commandLine('watch', id)}`);
  if (json) return printJson(run);
  const text = output === null || status === 'rejected' ? '' : valueText(output);
  if (text !== '') print(process.stdout.isTTY ? printable(text) : text);
}

/** A failure's first line says what happened, and its last lines usually say why. */
function ends(message: string): string {
  const lines = message.split('\n');
  return lines.length <= 30 ? message : [lines[0], '…', ...lines.slice(-28)].join('\n');
}
