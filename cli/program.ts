import { Command } from 'commander';
import type { ExitCode } from './exit';

type Loader = () => Promise<{ default: (...args: never[]) => ExitCode | Promise<ExitCode> }>;

/** Every command and its flags. Each is loaded only when it runs, so that `check` and `--help` start fast. */
export function createProgram(): Command {
  const program = new Command('tenuto').description('Durable AI-agent workflows, on Temporal').exitOverride();

  function command(usage: string, description: string, load: Loader): Command {
    return program
      .command(usage)
      .description(description)
      .option('--json', 'print one JSON value and nothing else')
      .action(async (...args: unknown[]) => {
        process.exitCode = await (await load()).default(...(args as never[]));
      });
  }

  program.commandsGroup('Write flows (no server or key needed):');

  return program;
}
