import { printableLine } from '../../display/printable';
import { choicesOf } from '../../display/schedule';
import { ago, whenOf } from '../../display/words';
import type { ScheduleSummary } from '../../index';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { table, widthOf } from '../terminal/layout';
import { colorsFor, type JsonOption, print, printJson, report } from '../terminal/output';
import { clockTime } from '../terminal/schedule';
import { commandLine, inColorOf, markOf } from '../terminal/words';

const colors = colorsFor(process.stdout);

export default async function ls({ json, here }: JsonOption & { here?: boolean }): Promise<ExitCode> {
  const schedules = await withTenuto((tenuto) => tenuto.schedules.list({ here }));
  if (json) printJson(schedules);
  else if (schedules.length === 0) report('No schedules. Add one with `tenuto schedule add <file>`.');
  else {
    const heading = ['SCHEDULE', 'WHEN', 'NEXT', 'LAST'].map((name) => colors.dim(name));
    const notes = schedules.flatMap(notesOn).map((note) => `${colors.yellow('!')} ${printableLine(note)}`);
    const choices = schedules
      .filter((one) => choicesOf(one).length > 0)
      .map((one) => printableLine(`${one.id} runs with ${choicesOf(one).join(', ')}`));
    print(table([heading, ...schedules.map(rowOf)], widthOf(process.stdout)));
    if (choices.length > 0) print(`\n${choices.join('\n')}`);
    if (notes.length > 0) print(`\n${notes.join('\n')}`);
  }
  return EXIT.ok;
}

function rowOf(schedule: ScheduleSummary): string[] {
  const { id, next, last, timeZone, paused } = schedule;
  const [latest] = last;
  const marks = last
    .map(({ status }) => markOf(status, colors))
    .reverse()
    .join('');
  return [
    printableLine(id) + (notesOn(schedule).length > 0 ? colors.yellow(' !') : ''),
    whenOf(schedule),
    next[0] ? clockTime(next[0], timeZone) : colors.dim(paused ? 'paused' : 'never'),
    latest ? `${marks} ${inColorOf(latest.status, latest.status, colors)} ${ago(latest.startedAt)}` : '',
  ];
}

function notesOn({ id, file, blockedBy, skipped, needsBothDays }: ScheduleSummary): string[] {
  return [
    file?.state === 'changed' &&
      `${id}: the flow has changed since it was added. To use it: ${commandLine('schedule', 'add', file.path)}`,
    file?.state === 'missing' && `${id}: ${file.path} is missing. The flow runs as it was added.`,
    needsBothDays &&
      `${id}: it runs only when both its days fit, as when it was added. Add it again to run on either, as cron does.`,
    blockedBy !== null &&
      `${id}: ${blockedBy} waits for a person, so later runs are skipped (${skipped} in all so far). See \`tenuto inbox\`.`,
  ].filter((note) => note !== false);
}
