import type { DryRun } from '../../client/dry-run';
import { printable, printableLine } from '../../display/printable';
import { dollars } from '../../index';
import { table, widthOf } from './layout';
import { colorsFor } from './output';

export function dryRunText({ flow, params, budgetUsd, steps, problems }: DryRun): string {
  const colors = colorsFor(process.stdout);
  const rows = steps.map(({ line, name, agent, runner, model, text, continues }) => [
    String(line),
    continues ? `${name}, continuing ${continues}` : name,
    agent ?? '',
    [runner !== 'anthropic' && runner, model].filter(Boolean).join(' '),
    text,
  ]);
  const heading = ['LINE', 'STEP', 'AGENT', 'MODEL', ''].map((name) => colors.dim(name));
  return [
    `${colors.bold(printableLine(flow))}, with a budget of ${dollars(budgetUsd)}. Nothing was started.`,
    ...Object.entries(params).map(([name, value]) => printableLine(`${name} = ${value ?? '(missing)'}`)),
    '',
    table([heading, ...rows.map((row) => row.map(printableLine))], widthOf(process.stdout)),
    ...problems.map((problem) => `\n${colors.yellow('It could not start now:')} ${printable(problem)}`),
  ].join('\n');
}
