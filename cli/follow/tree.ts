import { printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import { cost, dailyBudgetWait, duration, statusWord } from '../../display/words';
import { isActive, isOpen, type Run, type StepRecord } from '../../index';
import { justify } from '../terminal/layout';
import { inColorOf, markOf, progressText } from '../terminal/words';
import type { Row } from './outline';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

export interface TreeLayout {
  colors: Colors;
  width: number;
  height: number;
  animated?: boolean;
}

/** The flow's steps with their state, time, cost and current action. If it is too tall, the busy part shows. */
export function treeLines(rows: Row[], run: Run, layout: TreeLayout): string[] {
  const executions = new Map<string | undefined, StepRecord[]>(rows.map(({ node }) => [node, []]));
  for (const step of run.steps) executions.get(step.node)?.push(step);
  const line = (row: Row): string => rowLine(row, executions.get(row.node) ?? [], run, layout);
  const focus = (run.steps.find(isActive) ?? run.steps.at(-1))?.node;
  return around(
    rows.findIndex(({ node }) => node === focus),
    rows,
    line,
    layout,
  );
}

/** As many rows as fit, with the one at `focus` among them. */
export function around<T>(focus: number, rows: T[], line: (row: T) => string, layout: TreeLayout): string[] {
  if (rows.length <= layout.height) return rows.map(line);
  const room = Math.max(1, layout.height - 2);
  const start = Math.max(0, Math.min(focus - Math.floor(room / 3), rows.length - room));
  const hidden = (count: number): string[] => (count > 0 ? [layout.colors.dim(`⋮ ${count} more`)] : []);
  return [
    ...hidden(start),
    ...rows.slice(start, start + room).map(line),
    ...hidden(rows.length - start - room),
  ];
}

export function statusLine(run: Run, colors: Colors): string {
  const elapsed = (run.endedAt ? Date.parse(run.endedAt) : Date.now()) - Date.parse(run.startedAt);
  const [decision] = run.deciding;
  const deciding = decision && `deciding a condition${decision.retryAt ? `, ${progressText(decision)}` : ''}`;
  const figures = [
    duration(elapsed),
    cost(run.usage.costUsd),
    deciding,
    printableLine(dailyBudgetWait(run)),
    run.heldUp,
  ]
    .filter(Boolean)
    .join(' · ');
  return `${inColorOf(run.status, statusWord(run), colors)} ${colors.dim(`· ${figures}`)}`;
}

function rowLine(
  row: Row,
  executions: StepRecord[],
  run: Run,
  { colors, width, animated }: TreeLayout,
): string {
  const guide = colors.dim(row.guide);
  const active = executions.filter(isActive);
  const shown = active[0] ?? executions.at(-1);
  if (!shown) {
    const mark = row.node === undefined ? '' : isOpen(run.status) ? '○ ' : '· ';
    return justify(guide + colors.dim(`${mark}${row.label}  ${row.about}`.trimEnd()), '', width);
  }

  const spinning = animated && shown.status === 'running';
  const mark = spinning
    ? colors.cyan(SPINNER[Math.floor(Date.now() / 100) % SPINNER.length])
    : markOf(shown.status, colors);
  const progress = progressText(shown);
  const about =
    shown.status === 'failed'
      ? colors.red(progress)
      : isActive(shown) && progress
        ? progress
        : colors.dim(progress || row.about);
  const spent = executions.reduce((sum, { costUsd }) => sum + costUsd, 0);
  const figures = [cost(spent), duration(shown.ms).padStart(5)].filter(Boolean).join('  ');
  const label = active.length > 0 ? colors.bold(row.label) : row.label;
  return justify(
    `${guide}${mark} ${label}${tally(executions, colors)}  ${about}`,
    colors.dim(figures),
    width,
  );
}

/** A step in a loop or an `each` is one row, with a count for each status. */
function tally(executions: StepRecord[], colors: Colors): string {
  if (executions.length < 2) return '';
  const counts = new Map<StepRecord['status'], number>();
  for (const { status } of executions) counts.set(status, (counts.get(status) ?? 0) + 1);
  return ` [${[...counts].map(([status, count]) => `${count}${markOf(status, colors)}`).join(' ')}]`;
}
