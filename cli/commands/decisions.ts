import { text as readAll } from 'node:stream/consumers';
import type { Command } from '@commander-js/extra-typings';
import { printableLine } from '../../display/printable';
import { ago } from '../../display/words';
import type { InboxItem, Reply } from '../../index';
import { command, exitWith } from '../command';
import { EXIT, type ExitCode } from '../exit';
import { whoAmI } from '../follow/interview';
import { withTenuto } from '../session';
import { widthOf } from '../terminal/layout';
import { colorsFor, type JsonOption, print, printJson, report } from '../terminal/output';
import { questionLines } from '../terminal/question';
import { howToAnswer } from '../terminal/words';

const DECISIONS = [
  ['approve', 'let a run go on'],
  ['reject', 'say no at a checkpoint'],
  ['retry', 'have the step before run again'],
] as const;

export function addDecisionCommands(program: Command): void {
  program.commandsGroup('Decide:');
  addInbox(program);
  addDecisions(program);
  addAnswer(program);
}

function addInbox(parent: Command): void {
  command(parent, 'inbox', 'list open questions, oldest first')
    .option('--here', "only this project's")
    .action(
      exitWith(async ({ json, here }) => {
        const items = await withTenuto((tenuto) => tenuto.inbox({ here }));
        if (json) printJson(items);
        else if (items.length === 0) report('Nothing waits for you.');
        else print(items.map(describe).join('\n\n'));
        return EXIT.ok;
      }),
    );
}

function describe(item: InboxItem): string {
  const colors = colorsFor(process.stdout);
  const [heading, ...body] = questionLines(item, { colors, width: widthOf(process.stdout), contextLines: 3 });
  const origin = colors.dim(`  ${printableLine(item.run)}, ${ago(item.askedAt)}`);
  return [`${heading}${origin}`, ...body, `  ${colors.cyan(howToAnswer(item.run, item))}`].join('\n');
}

function addDecisions(parent: Command): void {
  for (const [decision, description] of DECISIONS) {
    command(parent, `${decision} <run> [question]`, description)
      .option('-m, --message <note>', 'add a note')
      .action(
        exitWith((run, question, { message, json }) =>
          reply(run, { question, decision, note: message }, { json }),
        ),
      );
  }
}

function addAnswer(parent: Command): void {
  command(parent, 'answer <run> <text> [text]', 'answer in words; - reads them from stdin')
    .usage('[options] <run> [question] <text>')
    .action(
      exitWith(async (run, first, second, options) => {
        const [question, given] = second === undefined ? [undefined, first] : [first, second];
        // From stdin, a secret stays out of the shell's history.
        const text = given === '-' ? (await readAll(process.stdin)).replace(/\r?\n$/, '') : given;
        return reply(run, { question, text }, options);
      }),
    );
}

/** Sends an answer, and says whether the run took it. */
function reply(run: string, answer: Reply, { json }: JsonOption): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const handle = await tenuto.find(run);
    const receipt = await handle.answer({ ...answer, by: whoAmI() });
    if (json) printJson({ run: handle.id, ...receipt });
    report(
      printableLine(
        receipt.taken
          ? `${handle.id} took your answer to ${receipt.question}.`
          : `Not taken: ${receipt.reason}`,
      ),
    );
    return receipt.taken ? EXIT.ok : EXIT.failed;
  });
}
