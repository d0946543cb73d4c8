import { type Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { printable } from '../../display/printable';
import { csvOf } from '../../features/cost/csv';
import { type Dimension, DIMENSIONS } from '../../features/cost/rows';
import { command, count, exitWith } from '../command';
import { EXIT } from '../exit';
import { withTenuto } from '../session';
import { print, printJson } from '../terminal/output';
import { reportText } from './text';

export function addCostCommand(program: Command): void {
  program.commandsGroup('Money:');
  command(program, 'cost', 'show what runs have cost, by day, flow, model and project')
    .option('--by <what>', 'day, flow, model or project, or several with commas', addDimensions)
    .option('--days <count>', 'the last so many days (default 30)', count)
    .option('--since <day>', 'the first day, such as 2026-03-01')
    .option('--until <day>', 'the last day (default today)')
    .option('--here', "only this project's")
    .addOption(new Option('--csv', 'print the rows for a spreadsheet').conflicts('json'))
    .action(
      exitWith(async ({ json, csv, by, ...options }) => {
        // The table for people names the models that have no known price, so it starts from all four.
        const report = await withTenuto((tenuto) =>
          tenuto.cost({ ...options, by: json || csv ? by : undefined }),
        );
        if (json) printJson(report);
        else if (csv) process.stdout.write(process.stdout.isTTY ? printable(csvOf(report)) : csvOf(report));
        else print(reportText(report, by));
        return EXIT.ok;
      }),
    );
}

function addDimensions(text: string, earlier: Dimension[] = []): Dimension[] {
  const named = text.split(',').map((name) => {
    const dimension = DIMENSIONS.find((one) => one === name.trim().toLowerCase());
    if (!dimension) throw new InvalidArgumentError(`It takes ${DIMENSIONS.join(', ')}.`);
    return dimension;
  });
  return [...new Set([...earlier, ...named])];
}
