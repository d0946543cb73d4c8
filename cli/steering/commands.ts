import { text as readAll } from 'node:stream/consumers';
import type { Command } from '@commander-js/extra-typings';
import { printableLine } from '../../display/printable';
import type { RunHandle, SteeringReceipt } from '../../index';
import { command, exitWith } from '../command';
import { addSend } from '../events/send';
import { EXIT, type ExitCode } from '../exit';
import { whoAmI } from '../follow/interview';
import { withTenuto } from '../session';
import { type JsonOption, printJson, report } from '../terminal/output';
import { commandLine } from '../terminal/words';
import { attach } from './attach';

export function addSteeringCommands(program: Command): void {
  program.commandsGroup('Steer:');
  addTell(program);
  addSend(program);
  addPause(program);
  addAttach(program);
}

function addTell(parent: Command): void {
  command(parent, 'tell <run> <text> [text]', 'give a running agent a message; - reads it from stdin')
    .usage('[options] <run> [step] <text>')
    .option('--all', 'tell every running agent, or all that `step` names')
    .action(
      exitWith(async (run, first, second, { all, json }) => {
        const [step, given] = second === undefined ? [undefined, first] : [first, second];
        const text = given === '-' ? await readAll(process.stdin) : given;
        return send(run, { json }, (handle) => handle.tell(text, { step, all, by: whoAmI() }), whoTookIt);
      }),
    );
}

async function whoTookIt(handle: RunHandle, ids: string[]): Promise<string> {
  const { steps, paused, questions } = await handle.status();
  const names = steps.filter(({ id }) => ids.includes(id)).map(({ id, name }) => `${name} (${id})`);
  const delay = paused ? ' The run is paused.' : questions.length > 0 ? ' The run has an open question.' : '';
  return `${names.length > 5 ? `${names.length} agents` : names.join(', ')} took your message.${delay}`;
}

function addPause(parent: Command): void {
  command(parent, 'pause <run>', 'start no new step or request').action(
    exitWith((run, options) =>
      send(
        run,
        options,
        (handle) => handle.pause({ by: whoAmI() }),
        ({ id }) => `${id} is paused. What is under way finishes. Go on with ${commandLine('unpause', id)}`,
      ),
    ),
  );
  command(parent, 'unpause <run>', 'let a paused run go on').action(
    exitWith((run, options) =>
      send(
        run,
        options,
        (handle) => handle.unpause({ by: whoAmI() }),
        ({ id }) => `${id} goes on.`,
      ),
    ),
  );
}

function addAttach(parent: Command): void {
  command(parent, 'attach <run> [step]', "take over an agent's conversation, then hand it back").action(
    exitWith((run, step, options) =>
      withTenuto(async (tenuto) => attach(await tenuto.find(run), step, options)),
    ),
  );
}

/** Sends a signal, and says whether it was taken. */
function send(
  run: string,
  { json }: JsonOption,
  signal: (handle: RunHandle) => Promise<SteeringReceipt>,
  describe: (handle: RunHandle, steps: string[]) => string | Promise<string>,
): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const handle = await tenuto.find(run);
    const receipt = await signal(handle);
    if (json) printJson({ run: handle.id, ...receipt });
    report(
      printableLine(receipt.taken ? await describe(handle, receipt.steps) : `Not taken: ${receipt.reason}`),
    );
    return receipt.taken ? EXIT.ok : EXIT.failed;
  });
}
