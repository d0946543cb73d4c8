import type { Command } from 'commander';
import { printableLine } from '../../display/printable';
import type { Schedules } from '../../index';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { type JsonOption, print, printJson, report } from '../terminal/output';
import { clockTime } from '../terminal/schedule';
import { commandLine } from '../terminal/words';

type Change = (
  schedules: Schedules,
  name: string,
) => Promise<{ result: object; said: string; printed?: string }>;

const CHANGES = {
  pause: async (schedules, name) => {
    const result = await schedules.pause(name);
    return { result, said: `Paused ${result.id}.` };
  },
  resume: async (schedules, name) => {
    const result = await schedules.resume(name);
    const [next] = result.next;
    return {
      result,
      said: `Resumed ${result.id}.${next ? ` Next: ${clockTime(next, result.timeZone)}` : ''}`,
    };
  },
  trigger: async (schedules, name) => {
    const run = await schedules.trigger(name);
    return { result: { run }, printed: run, said: `Started. Follow it with: ${commandLine('watch', run)}` };
  },
  rm: async (schedules, name) => {
    const id = await schedules.remove(name);
    return { result: { id }, said: `Removed ${id}.` };
  },
} satisfies Record<string, Change>;

export default async function change(
  name: string,
  { json }: JsonOption,
  command: Command,
): Promise<ExitCode> {
  const apply: Change = CHANGES[command.name() as keyof typeof CHANGES];
  const { result, said, printed } = await withTenuto((tenuto) => apply(tenuto.schedules, name));
  if (json) printJson(result);
  else if (printed) print(printableLine(printed));
  report(printableLine(said));
  return EXIT.ok;
}
