import type { Fallback } from '../../client';
import { compileAndReport } from '../compile';
import { EXIT, type ExitCode } from '../exit';
import { completed } from '../params';
import { withTenuto } from '../session';
import { colorsFor, type JsonOption, print, printJson, report } from '../terminal/output';
import { printableLine } from '../terminal/printable';
import { clockTime, whenOf } from '../terminal/schedule';
import { commandLine, until } from '../terminal/words';

interface AddOptions extends JsonOption {
  param?: Record<string, string>;
  fallback?: Fallback;
  budget?: number;
}

export default function add(flow: string, options: AddOptions): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const plan = compileAndReport(flow, tenuto.workspace.cwd, options);
    if (!plan) return EXIT.usage;
    const { param = {}, fallback, budget: budgetUsd, json } = options;
    const params = plan.schedule ? await completed(param, plan) : param;
    const added = await tenuto.schedules.add(plan, { params, fallback, budgetUsd });
    const { id, updated, next, timeZone, paused, warnings } = added;
    if (json) printJson(added);
    else {
      print(printableLine(`${updated ? 'Updated' : 'Added'} ${id}: ${whenOf(added)}`));
      for (const time of next) print(`  ${clockTime(time, timeZone)}  in ${until(time)}`);
    }
    for (const warning of warnings) report(`${colorsFor(process.stderr).yellow('warning:')} ${warning}`);
    if (paused) report(`It is paused. To start it again: ${commandLine('schedule', 'resume', id)}`);
    if (!tenuto.loginService.isInstalled())
      report(`To keep it going after a reboot: ${commandLine('service', 'install')}`);
    return EXIT.ok;
  });
}
