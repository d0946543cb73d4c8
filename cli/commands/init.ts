import { writeStarter } from '../../project/starter';
import { EXIT, type ExitCode } from '../exit';
import { table } from '../terminal/layout';
import { type JsonOption, print, printJson } from '../terminal/output';
import { commandLine } from '../terminal/words';

export default function init({ json }: JsonOption): ExitCode {
  const files = writeStarter(process.cwd());
  const next = [
    [commandLine('test', ...files.slice(1)), 'try it on mocks, for free'],
    [commandLine('run', 'hello'), 'run it'],
    [commandLine('flows'), 'see the ready-made ones'],
  ];
  if (json) printJson({ files });
  else print(`Wrote ${files.join(' and ')}. Next:\n\n${table(next, Infinity)}`);
  return EXIT.ok;
}
