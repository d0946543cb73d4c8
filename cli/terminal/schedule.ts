import { printableLine } from '../../display/printable';
import { choicesOf } from '../../display/schedule';
import { ago, whenOf } from '../../display/words';
import type { AddedSchedule, AddedTrigger, ScheduleSummary } from '../../index';
import { table, widthOf } from './layout';
import { colorsFor } from './output';
import { commandLine, inColorOf, markOf } from './words';

const colors = colorsFor(process.stdout);

/** As the clocks of the schedule's zone show it, such as `Mon 2027-03-01 08:00`. */
export function clockTime(time: string, timeZone: string): string {
  const date = new Date(time);
  // Swedish dates are written the ISO way.
  const clock = date.toLocaleString('sv-SE', { timeZone }).replace(/:00$/, '');
  return `${date.toLocaleDateString('en', { timeZone, weekday: 'short' })} ${clock}`;
}

export function schedulesText(schedules: ScheduleSummary[]): string {
  const heading = ['SCHEDULE', 'WHEN', 'NEXT', 'LAST'].map((name) => colors.dim(name));
  const notes = schedules.flatMap(notesOn).map((note) => `${colors.yellow('!')} ${printableLine(note)}`);
  const choices = schedules
    .filter((one) => choicesOf(one).length > 0)
    .map((one) => printableLine(`${one.id} runs with ${choicesOf(one).join(', ')}`));
  const rows = table([heading, ...schedules.map(rowOf)], widthOf(process.stdout));
  return [rows, choices.join('\n'), notes.join('\n')].filter(Boolean).join('\n\n');
}

function rowOf(schedule: ScheduleSummary): string[] {
  const { id, next, last, timeZone, paused } = schedule;
  return [
    printableLine(id) + (notesOn(schedule).length > 0 ? colors.yellow(' !') : ''),
    whenOf(schedule),
    next[0] ? clockTime(next[0], timeZone) : colors.dim(paused ? 'paused' : 'never'),
    lastResults(last),
  ];
}

export function lastResults(last: ScheduleSummary['last']): string {
  const [latest] = last;
  const marks = last
    .map(({ status }) => markOf(status, colors))
    .reverse()
    .join('');
  return latest ? `${marks} ${inColorOf(latest.status, latest.status, colors)} ${ago(latest.startedAt)}` : '';
}

export function fileNote(
  kind: 'schedule' | 'trigger',
  id: string,
  file: ScheduleSummary['file'],
): string | false {
  if (file?.state === 'missing') return `${id}: ${file.path} is missing. The flow runs as it was added.`;
  return (
    file?.state === 'changed' &&
    `${id}: the flow has changed since it was added. To use it: ${commandLine(kind, 'add', file.path)}`
  );
}

function notesOn({ id, file, blockedBy, skipped, needsBothDays }: ScheduleSummary): string[] {
  return [
    fileNote('schedule', id, file),
    needsBothDays &&
      `${id}: it runs only when both its days fit, as when it was added. Add it again to run on either, as cron does.`,
    blockedBy !== null &&
      `${id}: ${blockedBy} waits for a person, so later runs are skipped (${skipped} in all so far). See \`tenuto inbox\`.`,
  ].filter((note) => note !== false);
}

export function choicesIn(added: AddedSchedule | AddedTrigger): string[] {
  const { params, budgetUsd, fallback, kept, folder } = added;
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
    ...('timeZone' in added && added.kept.timeZone ? [`the time zone ${added.timeZone}`] : []),
    ...(kept.folder ? [`the folder ${folder}`] : []),
    ...kept.variables.map((name) => `$${name}`),
  ];
  return [
    given.length > 0 && `With ${given.join(', ')}`,
    earlier.length > 0 && `Kept ${earlier.join(', ')}`,
    earlier.length > 0 && '  To forget one, add it with --unset <name>. To forget all, with --reset.',
  ].filter((line) => line !== false);
}
