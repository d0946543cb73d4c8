import type { Command } from '@commander-js/extra-typings';
import { printable, printableLine } from '../../display/printable';
import { describeFilter } from '../../display/trigger';
import { choosingCommand, command, exitWith } from '../command';
import { compileAndReport } from '../compile';
import { EXIT } from '../exit';
import { askForParams } from '../params';
import { withTenuto } from '../session';
import { colorsFor, print, printJson, report } from '../terminal/output';
import { choicesIn } from '../terminal/schedule';
import { commandLine } from '../terminal/words';
import { howToSend, triggersText } from './trigger-text';

export function addTriggerCommands(program: Command): void {
  const trigger = program
    .command('trigger')
    .description('add, ls or rm triggers, which start runs from events');
  addTriggerAdd(trigger);
  addTriggerLs(trigger);
  addTriggerRm(trigger);
}

function addTriggerAdd(parent: Command): void {
  choosingCommand(parent, "start or update a flow's @on")
    .option('--listen <[HOST:]PORT>', 'where the project takes webhooks (default: a port on 127.0.0.1)')
    .option('--new-secret', 'replace the secret that its webhooks are signed with')
    .action(
      exitWith((flow, options) =>
        withTenuto(async (tenuto) => {
          const compiled = compileAndReport(flow, tenuto.workspace, options);
          if (!compiled) return EXIT.usage;
          const { param: params, budget: budgetUsd, json, ...rest } = options;
          const added = await tenuto.triggers.add(compiled, {
            ...{ ...rest, params, budgetUsd },
            completeParams: (known) => askForParams(known, compiled),
          });
          const { id, updated, on, concurrency, webhook, warnings, problems } = added;
          if (json) printJson(added);
          else {
            const lines = [
              printableLine(
                `${updated ? 'Updated' : 'Added'} ${id}: on ${describeFilter(on)}, ${concurrency} at a time`,
              ),
              ...(on.source === 'file' && !updated
                ? ['  A file that is there already starts a run when it changes.']
                : []),
              ...choicesIn(added),
              ...(webhook ? howToSend(on, webhook) : []),
            ];
            for (const line of lines) print(printable(line));
          }
          for (const warning of [...warnings, ...problems])
            report(`${colorsFor(process.stderr).yellow('warning:')} ${printableLine(warning)}`);
          if (!tenuto.loginService.isInstalled())
            report(`To keep it going after a reboot: ${commandLine('service', 'install')}`);
          return EXIT.ok;
        }),
      ),
    );
}

function addTriggerLs(parent: Command): void {
  command(parent, 'ls', 'list triggers')
    .option('--here', "only this project's")
    .action(
      exitWith(async ({ json, here }) => {
        const triggers = await withTenuto((tenuto) => tenuto.triggers.list({ here }));
        if (json) printJson(triggers);
        else if (triggers.length === 0) report('No triggers. Add one with `tenuto trigger add <file>`.');
        else print(triggersText(triggers));
        return EXIT.ok;
      }),
    );
}

function addTriggerRm(parent: Command): void {
  command(parent, 'rm <name>', 'remove it; its open runs go on').action(
    exitWith(async (name, { json }) => {
      const removed = await withTenuto((tenuto) => tenuto.triggers.remove(name));
      if (json) printJson(removed);
      const { id, dropped } = removed;
      const waiting =
        dropped === 1 ? 'the event that was waiting' : `the ${dropped} events that were waiting`;
      report(printableLine(`Removed ${id}${dropped > 0 ? `, and ${waiting}` : ''}.`));
      return EXIT.ok;
    }),
  );
}
