import { importAgents, type SaveOptions, Workspace } from '../../client/agents';
import { EXIT, type ExitCode } from '../exit';
import { table } from '../terminal/layout';
import { type JsonOption, print, printJson, report } from '../terminal/output';
import { printableLine } from '../terminal/printable';

export default function agentsImport(path: string, options: SaveOptions & JsonOption): ExitCode {
  const saved = importAgents(new Workspace(), path, options);
  const rows = saved.map(({ status, name, file }) => [status, printableLine(name), printableLine(file)]);
  if (options.json) printJson(saved);
  else print(table(rows, Infinity));
  if (saved.every(({ status }) => status !== 'skipped')) return EXIT.ok;
  report('A skipped file exists already, with other content. --force replaces it.');
  return EXIT.failed;
}
