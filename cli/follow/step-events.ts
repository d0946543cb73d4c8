import { nameWithItem } from '../../display/items';
import { printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import { cost, duration } from '../../display/words';
import { isActive, isOpen, type Run, type StepRecord } from '../../index';
import { hasFailed } from '../../protocol/run';
import { fitWords } from '../terminal/layout';
import { markOf, progressText } from '../terminal/words';
import { aboutOf, type Row } from './outline';

const ABOUT_COLUMNS = 60;
/** A step's further items get a line only if they fail. */
const ITEMS_TOLD = 5;
const ITEMS_BETWEEN_COUNTS = 100;

type Event = [key: string, line: () => string];

/** One step's items so far. */
interface Tally {
  step: StepRecord;
  /** The first few, which are not folded. */
  told: Set<string>;
  passed: number;
  hasFolded?: boolean;
  isBusy?: boolean;
}

/** A log's lines for the steps that have started and ended. Many items that pass are counted, not listed. */
export function* stepEvents(rows: Row[], run: Run, colors: Colors): Iterable<Event> {
  const rowOf = new Map(rows.map((row) => [row.node, row]));
  const tallies = new Map<string, Tally>();
  const count = ({ step, passed }: Tally): Event => [
    `count ${step.node} ${passed}`,
    () => `${markOf('passed', colors)} ${printableLine(step.name)}  ${passed} passed`,
  ];
  const finalCounts = (): Event[] =>
    [...tallies.values()].filter(({ hasFolded, isBusy }) => hasFolded && !isBusy).map(count);

  for (const step of run.steps) {
    const row = rowOf.get(step.node);
    let isFolded = row?.isPlumbing;
    if (step.item === undefined) yield* finalCounts();
    else if (!isFolded) {
      const tally: Tally = tallies.get(step.node) ?? { step, told: new Set(), passed: 0 };
      tallies.set(step.node, tally);
      if (tally.told.size < ITEMS_TOLD) tally.told.add(step.item);
      isFolded = !tally.told.has(step.item);
      tally.hasFolded ||= isFolded && step.status === 'passed';
      tally.isBusy ||= isActive(step);
      if (step.status === 'passed' && ++tally.passed % ITEMS_BETWEEN_COUNTS === 0) yield count(tally);
    }
    const line = (): string => stepLine(step, row && fitWords(aboutOf(row, step), ABOUT_COLUMNS), colors);
    if (step.status === 'running' && !isFolded) yield [`start ${step.id}`, line];
    if (step.retryAt) yield [`retry ${step.id} ${step.retryAt}`, line];
    if (hasFailed(step) || (!isActive(step) && !isFolded)) yield [`end ${step.id}`, line];
  }
  if (!isOpen(run.status)) yield* finalCounts();
}

export function stepLine(step: StepRecord, about: string | undefined, colors: Colors): string {
  const figures = isActive(step) ? [] : [duration(step.ms), cost(step.costUsd)];
  const progress = isActive(step) && !step.retryAt ? '' : progressText(step);
  const parts = [printableLine(nameWithItem(step)), about, ...figures, progress];
  return `${markOf(step.status, colors)} ${parts.filter(Boolean).join('  ')}`;
}
