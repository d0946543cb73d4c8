import { isUtf8 } from 'node:buffer';
import type { Command } from '@commander-js/extra-typings';
import { statLines } from '../../display/diff-stat';
import { printable, printableLine } from '../../display/printable';
import { counted } from '../../display/words';
import { ConflictError, type Diff, type Undo } from '../../index';
import { command, exitWith } from '../command';
import { startingCommand } from '../commands/runs';
import { compileAndReport } from '../compile';
import { EXIT } from '../exit';
import { follow } from '../follow/follow';
import { chooseVariables } from '../follow/variables';
import { withTenuto } from '../session';
import { colorsFor, print, printJson, report } from '../terminal/output';
import { commandLine } from '../terminal/words';
import { patchLines } from './patch';

const UNDONE = { added: 'brought back', modified: 'restored', deleted: 'removed' };

export function addSnapshotCommands(program: Command): void {
  program.commandsGroup('See and undo what runs changed:');
  addDiff(program);
  addUndo(program);
  addFork(program);
}

function addDiff(parent: Command): void {
  command(parent, 'diff <run> [step]', 'show what a run or a step changed in the files')
    .option('--stat', 'only list the files')
    .action(
      exitWith(async (run, step, { json, stat }) => {
        const isRead = process.stdout.isTTY && !json;
        const patch = stat ? 'none' : isRead ? 'readable' : 'exact';
        const diff = await withTenuto((tenuto) => tenuto.diff(run, { step, patch }));
        const colors = colorsFor(process.stdout);
        if (json) printJson({ ...diff, patch: undefined, ...(!stat && patchField(diff)) });
        else if (diff.files.length === 0) report('No file was changed.');
        else if (stat) print(statLines(diff.files, colors).join('\n'));
        else if (isRead) print(patchLines(diff.patch, colors).join('\n'));
        else process.stdout.write(diff.patch);
        if (!json) reportNotes(diff);
        return diff.unclear.length > 0 ? EXIT.failed : EXIT.ok;
      }),
    );
}

/** JSON can hold only text. */
function patchField({ patch }: Diff): Record<string, string | null> {
  return isUtf8(patch) ? { patch: patch.toString() } : { patch: null, patchBase64: patch.toString('base64') };
}

function addUndo(parent: Command): void {
  command(parent, 'undo <run> [step]', 'take back what a run or a step changed, and keep later edits').action(
    exitWith((run, step, { json }) =>
      withTenuto(async (tenuto) => {
        const { id } = await tenuto.find(run);
        try {
          const undo = await tenuto.undo(id, { step });
          if (json) printJson(undo);
          else printUndo(id, undo);
          return EXIT.ok;
        } catch (error) {
          if (!json || !(error instanceof ConflictError)) throw error;
          printJson({ error: { message: error.message, files: error.files } });
          return EXIT.failed;
        }
      }),
    ),
  );
}

function printUndo(run: string, undo: Undo): void {
  const { name, folder, files, commits } = undo;
  for (const { path, status } of files) print(`${UNDONE[status].padEnd(12)}  ${printableLine(path)}`);
  if (name && folder) {
    report(`Changed ${counted(files.length, 'file')} in ${printableLine(folder)}.`);
    report(`To take this back: ${commandLine('undo', run, name)}`);
  } else report('There is nothing to take back.');
  if (commits.length > 0) report('These commits stay as they are:');
  for (const { id, subject } of commits) report(`  ${id.slice(0, 8)} ${printableLine(subject)}`);
  reportNotes(undo);
}

function reportNotes({ notes }: { notes: string[] }): void {
  for (const note of notes) report(colorsFor(process.stderr).yellow(printable(note)));
}

function addFork(parent: Command): void {
  startingCommand(parent, 'fork <run>', 'go another way from a step, in a new run and a new worktree')
    .requiredOption('--from <step>', 'run this step again, and all after it')
    .option('--flow <file>', 'use an edited flow, and keep the steps that are unchanged')
    .action(
      exitWith((run, options) =>
        withTenuto(async (tenuto) => {
          const { from, param: params, headless: unattended, fallback, budget: budgetUsd, detach } = options;
          const flow =
            options.flow === undefined
              ? undefined
              : compileAndReport(options.flow, tenuto.workspace, options);
          if (options.flow !== undefined && !flow) return EXIT.usage;
          const variables = await chooseVariables(tenuto, run, options);
          if (!variables) return EXIT.interrupted;
          const fork = await tenuto.fork(run, {
            ...variables,
            from,
            flow,
            params,
            unattended,
            fallback,
            budgetUsd,
            followed: !detach,
          });
          const branch = fork.branch ? `, on the branch ${fork.branch}` : '';
          report(printableLine(`The fork works in ${fork.folder}${branch}`));
          return follow(tenuto, fork.run, options);
        }),
      ),
    );
}
