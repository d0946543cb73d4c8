import type { Command } from '@commander-js/extra-typings';
import { openWorkspace } from '../../features';
import { CodeIndex } from '../../features/search';
import { answersText, GraphSource, type Question } from '../../features/search/graph';
import { command, count, exitWith } from '../command';
import { EXIT, type ExitCode } from '../exit';
import { colorsFor, print, printJson } from '../terminal/output';
import { withProgressBar } from './progress-bar';

export function addCode(parent: Command): void {
  const code = parent
    .command('code')
    .description('show what calls, imports or depends on what in this project');
  command(code, 'callers <name>', 'list the calls of a symbol, or of anything in a file').action(
    exitWith((name, options) => answer('callers', name, options)),
  );
  command(code, 'callees <name>', 'list what a symbol or a file calls').action(
    exitWith((name, options) => answer('callees', name, options)),
  );
  command(code, 'imports <name>', 'list what a file or a folder imports').action(
    exitWith((name, options) => answer('imports', name, options)),
  );
  command(code, 'impact <name>', 'list all that depends on a symbol, a file or a folder, the nearest first')
    .option('--depth <steps>', 'go only this many steps', count)
    .action(exitWith((name, options) => answer('impact', name, options)));
}

async function answer(
  question: Question,
  name: string,
  { json, depth }: { json?: boolean; depth?: number },
): Promise<ExitCode> {
  const workspace = openWorkspace();
  const source = new GraphSource(new CodeIndex(workspace));
  const answers = await withProgressBar((onProgress) =>
    source.ask(question, name, { depth, cwd: workspace.cwd, onProgress }),
  );
  if (json) printJson(answers);
  else print(answersText(answers, { dim: colorsFor(process.stdout).dim }));
  return EXIT.ok;
}
