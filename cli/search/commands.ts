import { Argument, type Command, Option } from '@commander-js/extra-typings';
import { printable, printableLine } from '../../display/printable';
import { counted } from '../../display/words';
import { openWorkspace } from '../../features';
import { CodeIndex, type IndexStatus } from '../../features/search';
import { command, count, exitWith } from '../command';
import { EXIT } from '../exit';
import { colorsFor, print, printJson, report } from '../terminal/output';
import { addCode } from './code';
import { hitLines } from './hits';
import { withProgressBar } from './progress-bar';

export function addSearchCommands(program: Command): void {
  program.commandsGroup('Find your way in the code:');
  addSearch(program);
  addCode(program);
  addIndex(program);
}

function addSearch(parent: Command): void {
  command(parent, 'search <query...>', 'find code in this project, by its words and by what it means')
    .addOption(
      new Option('--mode <mode>', 'how to search')
        .choices(['text', 'semantic', 'hybrid'] as const)
        .default('hybrid' as const),
    )
    .option('-n, --limit <count>', 'show this many results', count, 10)
    .action(
      exitWith(async (words, { json, mode, limit }) => {
        const query = words.join(' ');
        const index = new CodeIndex(openWorkspace());
        const { hits, notice } = await withProgressBar((onProgress) =>
          index.search(query, { mode, limit, onProgress }),
        );
        const colors = colorsFor(process.stdout);
        if (json) printJson(hits);
        else if (hits.length === 0) report('Nothing was found.');
        else print(hits.map((hit) => hitLines(hit, query, colors).join('\n')).join('\n\n'));
        if (notice) report(colorsFor(process.stderr).yellow(printable(notice)));
        return EXIT.ok;
      }),
    );
}

function addIndex(parent: Command): void {
  command(parent, 'index', 'bring the search index up to date, or show, rebuild or remove it')
    .addArgument(new Argument('[action]').choices(['status', 'rebuild', 'rm'] as const))
    .action(
      exitWith(async (action, { json }) => {
        const index = new CodeIndex(openWorkspace());
        if (action === 'rm') {
          const removed = await index.remove();
          if (json) printJson({ removed });
          else report(removed ? 'Removed the index.' : 'This project has no index.');
          return EXIT.ok;
        }
        if (action === 'rebuild') await index.remove({ whole: true });
        const status = await (action === 'status'
          ? index.status()
          : withProgressBar((onProgress) => index.build({ onProgress })));
        if (json) printJson(status);
        else print(statusLines(status).map(printableLine).join('\n'));
        return EXIT.ok;
      }),
    );
}

function statusLines({
  root,
  path,
  bytes,
  files,
  parsed,
  embedded,
  model,
  isWorking,
}: IndexStatus): string[] {
  const models = {
    ready: model.name,
    absent: `${model.name}, which is set up on first use`,
    failed: `none, so search goes by text only: ${model.problem}`,
    off: 'off, so search goes by text only',
  };
  const contents = `${counted(files, 'file')}, ${parsed} parsed, ${embedded} embedded`;
  return [
    `Folder  ${root}`,
    `Index   ${path ? `${path} (${(bytes / 1e6).toFixed(1)} MB)` : 'none yet. The first search makes it.'}`,
    ...(path ? [`Files   ${contents}${isWorking ? '. The rest follow in the background.' : ''}`] : []),
    `Model   ${models[model.state]}`,
  ];
}
