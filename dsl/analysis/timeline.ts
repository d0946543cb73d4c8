import { append } from '../lists';
import type { Span } from '../source/source';
import { type GroupItem, type Item, keywordOf, type StepItem, type TestItem } from '../syntax/tree';
import type { Origin } from './inference';

export type Moment = Item | TestItem;

/** Times count up in the order in which things start and end, with the branches of `||` one after another. */
export interface Interval {
  start: number;
  end: number;
}

export interface Capture {
  name: string;
  span: Span;
  by: Moment;
  time: number;
  /** The innermost `each` around it. */
  each?: GroupItem;
  isInCleanUp: boolean;
  /** Filled in when the step that captures it has been compiled. */
  origin: Extract<Origin, { kind: 'either' }>;
}

/** When each thing in a flow happens. A use needs this to know about the captures that come after it. */
export class Timeline {
  /** By name, in order of time. */
  readonly captures = new Map<string, Capture[]>();
  readonly captureBy = new Map<Moment, Capture>();
  /** For each label, the time of the last jump to it. */
  readonly loopEnds = new Map<StepItem, number>();
  private readonly intervals = new Map<Moment, Interval>();
  private time = 0;

  constructor(items: Item[]) {
    for (const item of items) this.visit(item, undefined, false);
  }

  intervalOf(moment: Moment): Interval {
    return this.intervals.get(moment) ?? { start: 0, end: 0 };
  }

  private visit(moment: Moment, each: GroupItem | undefined, isInCleanUp: boolean): void {
    const start = ++this.time;
    const block = moment.kind === 'group' && moment.header && keywordOf(moment.header);
    const isEach = moment.kind === 'group' && block === 'each';
    for (const part of partsOf(moment))
      this.visit(part, isEach ? moment : each, isInCleanUp || block === 'defer');
    const end = ++this.time;
    this.intervals.set(moment, { start, end });
    if (moment.kind === 'jump') this.loopEnds.set(moment.target, end);
    if (!moment.capture) return;

    const { text: name, span } = moment.capture;
    const capture: Capture = {
      name,
      span,
      by: moment,
      time: end,
      each,
      isInCleanUp,
      origin: { kind: 'either', origins: [] },
    };
    this.captureBy.set(moment, capture);
    append(this.captures, name, capture);
  }
}

export function partsOf(moment: Moment): Moment[] {
  if (moment.kind === 'parallel') return moment.branches;
  if (moment.kind !== 'choice') return 'items' in moment ? moment.items : [];
  // All conditions of a choice are decided before any arm runs.
  return [...moment.arms.flatMap((arm) => arm.tests), ...moment.arms.flatMap((arm) => arm.items)];
}
