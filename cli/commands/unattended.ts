import type { Command } from '@commander-js/extra-typings';
import { printableLine } from '../../display/printable';
import { until, whenOf } from '../../display/words';
import type { Schedules } from '../../index';
import { choosingCommand, command, exitWith } from '../command';
import { compileAndReport } from '../compile';
import { addTriggerCommands } from '../events/triggers';
import { EXIT } from '../exit';
import { askForParams } from '../params';
import { withTenuto } from '../session';
import { colorsFor, print, printJson, report } from '../terminal/output';
import { choicesIn, clockTime, schedulesText } from '../terminal/schedule';
import { commandLine } from '../terminal/words';

export function addUnattendedCommands(program: Command): void {
  program.commandsGroup('Run unattended:');
  const schedule = program.command('schedule').description('add, ls, pause, resume, trigger or rm schedules');
  addScheduleAdd(schedule);
  addScheduleLs(schedule);
  addScheduleChanges(schedule);
  addTriggerCommands(program);
  const service = program.command('service').description('install or uninstall what keeps the engine up');
  addServiceInstall(service);
  addServiceUninstall(service);
}

function addScheduleAdd(parent: Command): void {
  choosingCommand(parent, "start or update a flow's @schedule").action(
    exitWith((flow, options) =>
      withTenuto(async (tenuto) => {
        const compiled = compileAndReport(flow, tenuto.workspace, options);
        if (!compiled) return EXIT.usage;
        const { param: params, fallback, budget: budgetUsd, unset, reset, json } = options;
        const added = await tenuto.schedules.add(compiled, {
          ...{ params, fallback, budgetUsd, unset, reset },
          completeParams: (known) => askForParams(known, compiled),
        });
        const { id, updated, next, timeZone, paused, warnings } = added;
        if (json) printJson(added);
        else {
          print(printableLine(`${updated ? 'Updated' : 'Added'} ${id}: ${whenOf(added)}`));
          for (const time of next) print(`  ${clockTime(time, timeZone)}  in ${until(time)}`);
          for (const line of choicesIn(added)) print(printableLine(line));
        }
        for (const warning of warnings)
          report(`${colorsFor(process.stderr).yellow('warning:')} ${printableLine(warning)}`);
        if (paused) report(`It is paused. To start it again: ${commandLine('schedule', 'resume', id)}`);
        if (!tenuto.loginService.isInstalled())
          report(`To keep it going after a reboot: ${commandLine('service', 'install')}`);
        return EXIT.ok;
      }),
    ),
  );
}

function addScheduleLs(parent: Command): void {
  command(parent, 'ls', 'list schedules')
    .option('--here', "only this project's")
    .action(
      exitWith(async ({ json, here }) => {
        const schedules = await withTenuto((tenuto) => tenuto.schedules.list({ here }));
        if (json) printJson(schedules);
        else if (schedules.length === 0) report('No schedules. Add one with `tenuto schedule add <file>`.');
        else print(schedulesText(schedules));
        return EXIT.ok;
      }),
    );
}

function addScheduleChanges(parent: Command): void {
  addScheduleChange(parent, 'pause', 'start no more runs', async (schedules, name) => {
    const result = await schedules.pause(name);
    return { result, said: `Paused ${result.id}.` };
  });
  addScheduleChange(parent, 'resume', 'start runs again', async (schedules, name) => {
    const result = await schedules.resume(name);
    const [next] = result.next;
    return {
      result,
      said: `Resumed ${result.id}.${next ? ` Next: ${clockTime(next, result.timeZone)}` : ''}`,
    };
  });
  addScheduleChange(parent, 'trigger', 'start a run now', async (schedules, name) => {
    const run = await schedules.trigger(name);
    return { result: { run }, printed: run, said: `Started. Follow it with: ${commandLine('watch', run)}` };
  });
  addScheduleChange(parent, 'rm', 'remove it; its runs go on', async (schedules, name) => {
    const id = await schedules.remove(name);
    return { result: { id }, said: `Removed ${id}.` };
  });
}

type Change = (
  schedules: Schedules,
  name: string,
) => Promise<{ result: object; said: string; printed?: string }>;

function addScheduleChange(
  parent: Command,
  verb: 'pause' | 'resume' | 'trigger' | 'rm',
  description: string,
  apply: Change,
): void {
  command(parent, `${verb} <name>`, description).action(
    exitWith(async (name, { json }) => {
      const { result, said, printed } = await withTenuto((tenuto) => apply(tenuto.schedules, name));
      if (json) printJson(result);
      else if (printed) print(printableLine(printed));
      report(printableLine(said));
      return EXIT.ok;
    }),
  );
}

function addServiceInstall(parent: Command): void {
  command(parent, 'install', 'start the engine at every login').action(
    exitWith(async ({ json }) => {
      const { file, existed, hint } = await withTenuto((tenuto) => tenuto.loginService.install());
      if (json) printJson({ file, existed });
      report(`${existed ? 'Updated' : 'Installed'} ${file}. The server and workers start at every login.`);
      if (hint) report(hint);
      return EXIT.ok;
    }),
  );
}

function addServiceUninstall(parent: Command): void {
  command(parent, 'uninstall', 'stop doing so').action(
    exitWith(async ({ json }) => {
      const { file, existed } = await withTenuto((tenuto) => tenuto.loginService.uninstall());
      if (json) printJson({ file, existed });
      report(
        existed ? `Removed ${file}. \`tenuto down\` stops what is running.` : 'No service is installed.',
      );
      return EXIT.ok;
    }),
  );
}
