import { printableLine } from '../../display/printable';
import { choicesOf } from '../../display/schedule';
import { until, whenOf } from '../../display/words';
import type { AddedSchedule, Fallback } from '../../index';
import { compileAndReport } from '../compile';
import { EXIT, type ExitCode } from '../exit';
import { askForParams } from '../params';
import { withTenuto } from '../session';
import { colorsFor, type JsonOption, print, printJson, report } from '../terminal/output';
import { clockTime } from '../terminal/schedule';
import { commandLine } from '../terminal/words';

interface AddOptions extends JsonOption {
  param?: Record<string, string>;
  fallback?: Fallback;
  budget?: number;
  unset?: string[];
  reset?: boolean;
}

export default function add(flow: string, options: AddOptions): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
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
  });
}

function choicesIn({ params, budgetUsd, fallback, kept, folder, timeZone }: AddedSchedule): string[] {
  const only = (wasKept: boolean): string[] =>
    choicesOf({
      params: Object.fromEntries(
        Object.entries(params).filter(([name]) => kept.params.includes(name) === wasKept),
      ),
      budgetUsd: kept.budget === wasKept ? budgetUsd : null,
      fallback: kept.fallback === wasKept ? fallback : null,
    });
  const given = only(false);
  const earlier = [
    ...only(true),
    ...(kept.timeZone ? [`the time zone ${timeZone}`] : []),
    ...(kept.folder ? [`the folder ${folder}`] : []),
    ...kept.variables.map((name) => `$${name}`),
  ];
  return [
    given.length > 0 && `With ${given.join(', ')}`,
    earlier.length > 0 && `Kept ${earlier.join(', ')}`,
    earlier.length > 0 && '  To forget one, add it with --unset <name>. To forget all, with --reset.',
  ].filter((line) => line !== false);
}
