import { latestByItem } from '../../display/items';
import { printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import { cost, dailyBudgetWait, duration, statusWord } from '../../display/words';
import { isActive, isOpen, type Run, type StepRecord } from '../../index';
import { hasFailed } from '../../protocol/run';
import { fitWords, justify } from '../terminal/layout';
import { inColorOf, markOf, progressText } from '../terminal/words';
import { aboutOf, type Row } from './outline';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const MOST_ACTIVE_ITEMS = 5;

export interface TreeLayout {
  colors: Colors;
  width: number;
  height: number;
  animated?: boolean;
}

/** A line of the tree, drawn only if it fits. */
interface Line {
  /** The execution that it shows. */
  step?: StepRecord;
  draw: () => string;
}

/** The flow's steps with their state, time, cost and current action. If it is too tall, the busy part shows. */
export function treeLines(rows: Row[], run: Run, layout: TreeLayout): string[] {
  const executions = new Map<string | undefined, StepRecord[]>(rows.map(({ node }) => [node, []]));
  for (const step of run.steps) executions.get(step.node)?.push(step);
  const linesOf = (row: Row): Line[] => rowLines(row, executions.get(row.node) ?? [], run, layout);
  let lines = rows.flatMap(linesOf);
  if (run.status === 'failed' && lines.length > layout.height)
    lines = rows.flatMap((row) => linesOf({ ...row, guide: '' })).filter(({ step }) => step);

  const last = run.status === 'failed' ? run.steps.findLast(hasFailed) : undefined;
  const focus = (run.steps.find(isActive) ?? last ?? run.steps.at(-1))?.node;
  const index = lines.findIndex(({ step }) => step?.node === focus);
  return around(
    index < 0 ? lines.findLastIndex(({ step }) => step) : index,
    lines,
    ({ draw }) => draw(),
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

/** A step's row. Under it are the items that failed there or are at work, and those that passed are only counted. */
function rowLines(row: Row, executions: StepRecord[], run: Run, layout: TreeLayout): Line[] {
  const { colors, width, height } = layout;
  const latest = latestByItem(executions);
  const [active, failed] = [executions.filter(isActive), latest.filter(hasFailed)];
  const step = active[0] ?? failed[0] ?? executions.at(-1);
  if (!step) {
    const mark = row.node === undefined ? '' : isOpen(run.status) ? '○ ' : '· ';
    const text = `${row.guide}${mark}${row.label}  ${row.about}`.trimEnd();
    return row.isBundled ? [] : [{ draw: () => justify(colors.dim(text), '', width) }];
  }
  if (row.isPlumbing && step.status === 'passed') return [];
  const head = { step, draw: () => stepRow(row, step, executions, layout) };
  if (step.item === undefined) return [head];

  // The lines of a fork go on beside the items.
  const guide = colors.dim(`${row.guide.replace(/[┌├]/g, '│').replaceAll('└', ' ')}  `);
  const listed = (steps: StepRecord[], most: number, word: string): Line[] => {
    const shown = steps.length > most ? steps.slice(0, most - 1) : steps;
    const more = { step, draw: () => guide + colors.dim(`… ${steps.length - shown.length} more ${word}`) };
    return [
      ...shown.map((one) => ({ step: one, draw: () => itemRow(guide, one, layout) })),
      ...(shown.length < steps.length ? [more] : []),
    ];
  };
  return [
    head,
    ...listed(failed, Math.max(2, Math.floor(height / 2)), 'failed'),
    ...listed(active, MOST_ACTIVE_ITEMS, 'at work'),
  ];
}

function stepRow(row: Row, step: StepRecord, executions: StepRecord[], layout: TreeLayout): string {
  const { colors, width } = layout;
  const about = aboutOf(row, step);
  // An item has its news in a row of its own.
  const news = step.item !== undefined && (isActive(step) || hasFailed(step)) ? '' : newsOf(step, colors);
  const said =
    step.status === 'failed' && news && about
      ? `${colors.dim(fitWords(about, Math.floor(width * 0.4)))}  ${news}`
      : news || colors.dim(about);
  const spent = executions.reduce((sum, { costUsd }) => sum + costUsd, 0);
  const label = isActive(step) ? colors.bold(row.label) : row.label;
  return justify(
    `${colors.dim(row.guide)}${movingMark(step, layout)} ${label}${tally(executions, colors)}  ${said}`,
    colors.dim(figuresOf(spent, step)),
    width,
  );
}

function itemRow(guide: string, step: StepRecord, layout: TreeLayout): string {
  const { colors, width } = layout;
  const left = `${guide}${movingMark(step, layout)} ${printableLine(step.item ?? '')}  ${newsOf(step, colors)}`;
  return justify(left, colors.dim(figuresOf(step.costUsd, step)), width);
}

function movingMark({ status }: StepRecord, { colors, animated }: TreeLayout): string {
  return animated && status === 'running'
    ? colors.cyan(SPINNER[Math.floor(Date.now() / 100) % SPINNER.length])
    : markOf(status, colors);
}

function newsOf(step: StepRecord, colors: Colors): string {
  const progress = progressText(step);
  if (!progress || isActive(step)) return progress;
  return step.status === 'failed' ? colors.red(progress) : colors.dim(progress);
}

function figuresOf(spent: number, { ms }: StepRecord): string {
  return [cost(spent), duration(ms).padStart(5)].filter(Boolean).join('  ');
}

/** A step in a loop or an `each` is one row, with a count for each status. */
function tally(executions: StepRecord[], colors: Colors): string {
  if (executions.length < 2) return '';
  const counts = new Map<StepRecord['status'], number>();
  for (const { status } of executions) counts.set(status, (counts.get(status) ?? 0) + 1);
  return ` [${[...counts].map(([status, count]) => `${count}${markOf(status, colors)}`).join(' ')}]`;
}
