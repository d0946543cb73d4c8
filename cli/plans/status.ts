import { printable, printableLine } from '../../display/printable';
import { fit } from '../../display/terminal';
import { cost, statusWord } from '../../display/words';
import { shortCommit } from '../../features/plans/branches';
import type { PlanStatus, TaskStatus } from '../../index';
import { pad, paragraphs, widthOf } from '../terminal/layout';
import { colorsFor } from '../terminal/output';
import { questionLines } from '../terminal/question';
import { commandLine, howToAnswer } from '../terminal/words';
import { itemLines, taskMark, taskProgressText } from './tasks';

const colors = colorsFor(process.stdout);
const width = widthOf(process.stdout);

export function planStatusText(status: PlanStatus): string {
  const { name, branch, run, phases, items, pullRequest } = status;
  const tasks = phases.flatMap((phase) => phase.tasks);
  const merged = tasks.filter(({ state }) => state === 'merged');
  const waiting = waitingSections(status, tasks);
  const tickets = items.filter(({ closed }) => closed?.as === 'ticket');
  const figures = [
    `${merged.length} of ${tasks.length} merged on ${branch}`,
    run && statusWord(run),
    run && cost(run.usage.costUsd),
  ];
  const sections = [
    [`${colors.bold(name)}: ${figures.filter(Boolean).join(' · ')}`],
    [waiting.length > 0 ? colors.bold('Waiting for you') : colors.dim('Nothing waits for you.')],
    ...waiting,
    ...phases.map((phase) => [
      colors.bold(printableLine(phase.name)) +
        colors.dim(phase.approvedCommit ? `  approved at ${shortCommit(phase.approvedCommit)}` : ''),
      ...phase.tasks.flatMap(timeline),
    ]),
    tickets.length > 0 ? [colors.bold('Tickets'), ...itemLines(tickets, colors)] : [],
    pullRequest ? [`Pull request draft: ${printableLine(pullRequest)}`] : [],
  ];
  return paragraphs(sections);
}

function waitingSections({ name, run, items }: PlanStatus, tasks: TaskStatus[]): string[][] {
  const open = items.filter(({ closed }) => !closed);
  const blocked = tasks.filter(({ state }) => state === 'blocked');
  const isUnfinished = !run && tasks.some(({ state }) => state !== 'merged');
  return [
    ...(run?.questions ?? []).map((question) => [
      ...questionLines(question, { colors, width, contextLines: 20 }),
      `  ${howToAnswer(run?.id ?? '', question)}`,
    ]),
    ...blocked.map((task) => [
      `${taskMark(task, colors)} ${task.id} is blocked`,
      ...printable(task.reason ?? '')
        .split('\n')
        .map((line) => `  ${colors.dim('│')} ${line}`),
      `  Its work is in ${printableLine(task.worktree ?? task.branch)}`,
    ]),
    ...(open.length > 0
      ? [
          [
            ...itemLines(open, colors),
            colors.dim(`  Close them with: tenuto plan done ${open[0]?.number} done   (or ticket, drop)`),
          ],
        ]
      : []),
    ...(isUnfinished ? [[`To run what is not merged: ${commandLine('plan', 'run', name)}`]] : []),
  ];
}

function timeline(task: TaskStatus): string[] {
  const { id, title, evidence, state } = task;
  const moments = task.timeline.map(
    ({ at, kind, text }) => `    ${colors.dim(clock(at))}  ${pad(kind, 9)}  ${printableLine(text)}`,
  );
  const lapsed = evidence?.lapsed
    ? [
        colors.yellow(
          `    The evidence for ${shortCommit(evidence.commit)} has lapsed: the task or its branch has changed`,
        ),
      ]
    : [];
  const progress =
    state === 'waiting' || state === 'interrupted' ? colors.dim(`  ${taskProgressText(task)}`) : '';
  return [`  ${taskMark(task, colors)} ${id}  ${printableLine(title)}${progress}`, ...moments, ...lapsed].map(
    (line) => fit(line, width),
  );
}

function clock(at: string): string {
  const time = new Date(at);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString('en-GB', {
    ...(!isToday && { day: 'numeric', month: 'short' }),
    hour: '2-digit',
    minute: '2-digit',
  });
}
