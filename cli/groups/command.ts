import { type Command, Option } from 'commander';
import { FALLBACKS } from '../../dsl/compiled-flow';
import type { ExitCode } from '../exit';

export const DETACH = 'start it, print its id and return';
export const HEADLESS = 'ask nothing here, and exit 4 when only a person can move the run';

type Loader = () => Promise<{ default: (...args: never[]) => ExitCode | Promise<ExitCode> }>;

/** A command is loaded only when it runs, so that `check` and `--help` start fast. */
export function command(parent: Command, usage: string, description: string, load: Loader): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--json', 'print one JSON value and nothing else')
    .action(async (...args: unknown[]) => {
      process.exitCode = await (await load()).default(...(args as never[]));
    });
}

export function fallbackOption(): Option {
  return new Option('--fallback <action>', 'for checkpoints that name none').choices(FALLBACKS);
}
