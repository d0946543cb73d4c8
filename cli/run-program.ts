import { CommanderError } from '@commander-js/extra-typings';
import { fullDiskBehind } from '../client/local/full-disk';
import { printable } from '../display/printable';
import { TenutoError, UsageError } from '../project/errors';
import { EXIT, type ExitCode } from './exit';
import { createProgram } from './program';
import { widthOf, wrapWords } from './terminal/layout';
import { colorsFor, printJson, report } from './terminal/output';

function explain(error: unknown): ExitCode {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT.ok;
  const fullDisk = error instanceof CommanderError ? undefined : fullDiskBehind(error);
  const message =
    fullDisk ?? (error instanceof Error ? error.message.replace(/^error: /, '') : String(error));
  if (process.argv.includes('--json')) printJson({ error: { message } });
  // Commander has printed its own message.
  if (error instanceof CommanderError) return EXIT.usage;
  const detail =
    error instanceof Error && !(error instanceof TenutoError) && !fullDisk
      ? (error.stack ?? message)
      : message;
  const lines = `${colorsFor(process.stderr).red('error:')} ${printable(detail)}`.split('\n');
  report(lines.flatMap((line) => wrapWords(line, widthOf(process.stderr))).join('\n'));
  return error instanceof UsageError ? EXIT.usage : EXIT.failed;
}

// A reader that has seen enough, such as `head`, closes the pipe.
process.stdout.on('error', () => process.exit());
process.stderr.on('error', () => process.exit());

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = explain(error);
  });
