import { type Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { type Fallback, FALLBACKS } from '../dsl/compiled-flow';
import type { ExitCode } from './exit';

// What commands are declared with.

export const DETACH = 'start it, print its id and return';
export const HEADLESS = 'ask nothing here, and exit 4 when only a person can move the run';

/** Adds a command that has `--json`. Its action gets its types from `usage` and from the options that follow. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- commander works it out from `usage`
export function command<Usage extends string>(parent: Command, usage: Usage, description: string) {
  return parent
    .command(usage)
    .description(description)
    .option('--json', 'print one JSON value and nothing else');
}

/** The `add` of schedules and of triggers. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- commander works it out from the options
export function choosingCommand(parent: Command, description: string) {
  const addName = (name: string, names: string[] = []): string[] => [...names, name];
  return command(parent, 'add <flow>', description)
    .option('-p, --param <NAME=value>', 'set a parameter', addParam)
    .addOption(fallbackOption())
    .option('--budget <USD>', 'what each run may spend before it asks', amount)
    .option('--unset <name>', 'forget a parameter, a variable, `budget` or `fallback`', addName)
    .option('--reset', 'forget all that was chosen when it was added before');
}

/** Makes what an action returns the exit code. */
export function exitWith<Args extends unknown[]>(
  action: (...args: Args) => ExitCode | Promise<ExitCode>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    process.exitCode = await action(...args);
  };
}

export function fallbackOption(): Option<
  '--fallback <action>',
  undefined,
  undefined,
  undefined,
  false,
  Fallback
> {
  return new Option('--fallback <action>', 'for checkpoints that name none').choices(FALLBACKS);
}

export function addParam(assignment: string, params: Record<string, string> = {}): Record<string, string> {
  const equals = assignment.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=value.');
  return { ...params, [assignment.slice(0, equals)]: assignment.slice(equals + 1) };
}

export function amount(text: string): number {
  const usd = Number(text.replace(/^\$/, ''));
  if (!Number.isFinite(usd) || usd <= 0)
    throw new InvalidArgumentError('It must be an amount above 0, such as 2.50.');
  return usd;
}

export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

export function integer(text: string): number {
  if (!/^[+-]?\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}
