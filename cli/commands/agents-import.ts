import { printableLine } from '../../display/printable';
import { openWorkspace } from '../../features';
import type { SaveOptions } from '../../project/agents/files';
import { importAgents } from '../../project/agents/import';
import { EXIT, type ExitCode } from '../exit';
import { table } from '../terminal/layout';
import { type JsonOption, print, printJson, report } from '../terminal/output';

export default function agentsImport(path: string, options: SaveOptions & JsonOption): ExitCode {
  const saved = importAgents(openWorkspace(), path, options);
  const rows = saved.map(({ status, name, file }) => [status, printableLine(name), printableLine(file)]);
  if (options.json) printJson(saved);
  else print(table(rows, Infinity));
  if (saved.every(({ status }) => status !== 'skipped')) return EXIT.ok;
  report('A skipped file exists already, with other content. --force replaces it.');
  return EXIT.failed;
}
