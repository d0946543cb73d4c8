import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { printableLine } from '../../display/printable';
import { isProgram } from '../../dsl/programs';
import { isActive, type RunHandle, type StepRecord, TenutoError, UsageError } from '../../index';
import type { Screen, Terminal } from '../../storage/terminal';
import { EXIT, type ExitCode } from '../exit';
import { whoAmI } from '../follow/interview';
import { type JsonOption, report } from '../terminal/output';
import { commandLine } from '../terminal/words';
import { chat } from './chat';

const POLL_MS = 100;
const DESCRIBES_A_TERMINAL = /^(TERM|COLORTERM|TERM_PROGRAM(_VERSION)?|NO_COLOR|LANG|LC_ALL|LC_CTYPE)$/;
/** Shows the cursor, and turns off colours, mouse and focus reports, bracketed paste and extended keys. */
const RESET_MODES = '\x1b[?25h\x1b[0m\x1b[?1000;1002;1003;1004;1006;2004l\x1b[<u';
const LEAVE_FULL_SCREEN = '\x1b[?1049l';

/** Takes an agent over. It is handed back when this process ends, however that comes about. */
export async function attach(
  handle: RunHandle,
  wanted: string | undefined,
  { json }: JsonOption,
): Promise<ExitCode> {
  if (json) throw new UsageError('attach is a conversation, so it has no --json. `tenuto tell` has');
  const { step: id, terminal } = await handle.attach({ step: wanted, screen: thisScreen(), by: whoAmI() });
  const isLost = (step: StepRecord): boolean => !isActive(step) || !step.attachedBy;
  const left = new AbortController();
  try {
    const step = await stepWhen(handle, id, (one) => isLost(one) || one.runner !== undefined);
    const lost = stepWhen(handle, id, isLost, left.signal);
    const { name, runner = '' } = step;
    const talk = isProgram(runner)
      ? awaitProgram(runner, terminal, left.signal)
      : chat(handle, step, left.signal);
    const last = await Promise.race([lost, talk]);
    if (last)
      throw new TenutoError(isActive(last) ? lostGrip(name) : `${name} has ended: it is ${last.status}`);
  } finally {
    left.abort();
    terminal.close();
  }
  await stepWhen(handle, id, isLost);
  const { paused } = await handle.summary();
  report(
    `Handed back.${paused ? ` The run is paused. Go on with ${commandLine('unpause', handle.id)}` : ''}`,
  );
  return EXIT.ok;
}

function lostGrip(name: string): string {
  return `${name} was handed back. In a pool, attach on the machine that holds the run`;
}

/** Nothing here reads the keyboard, which is the program's. */
async function awaitProgram(name: string, terminal: Terminal, signal: AbortSignal): Promise<void> {
  report(`${name} opens here once its current work is done. Quit it to hand the conversation back.`);
  const settings = process.stdin.isTTY ? onThisTerminal('/bin/stty', '-g') : undefined;
  const restore = (): void => {
    if (!settings || settings === onThisTerminal('/bin/stty', '-g')) return;
    // The program was ended before it could tidy up.
    onThisTerminal('/bin/stty', settings);
    process.stdout.write(LEAVE_FULL_SCREEN + RESET_MODES);
  };
  signal.addEventListener('abort', restore);
  // After Ctrl-Z, the program would open on top of the shell, and read what is typed there.
  process.on('SIGTSTP', () => undefined);
  while (!terminal.screenEnd()) await sleep(POLL_MS, undefined, { signal });
  const { problem } = terminal.screenEnd() ?? {};
  if (problem) throw new TenutoError(printableLine(problem));
}

function thisScreen(): Screen | undefined {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return undefined;
  const variables = Object.entries(process.env).filter(([name]) => DESCRIBES_A_TERMINAL.test(name));
  return {
    device: onThisTerminal('/usr/bin/tty'),
    variables: Object.fromEntries(variables) as Screen['variables'],
  };
}

function onThisTerminal(program: string, ...args: string[]): string {
  return execFileSync(program, args, { stdio: ['inherit', 'pipe', 'ignore'], encoding: 'utf8' }).trim();
}

async function stepWhen(
  handle: RunHandle,
  id: string,
  holds: (step: StepRecord) => boolean,
  signal?: AbortSignal,
): Promise<StepRecord> {
  for await (const { steps } of handle.watch({ signal, unattended: true })) {
    const step = steps.find((one) => one.id === id);
    if (step && holds(step)) return step;
  }
  throw new TenutoError(`${handle.id} has ended`);
}
