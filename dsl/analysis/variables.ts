import { countWhile } from '../lists';
import { lineOf, type Span } from '../source/source';
import { SlipIndex } from '../spelling';
import type { GroupItem, Item, ParallelItem, StepItem } from '../syntax/tree';
import { either, NO_AGENT, type Origin } from './inference';
import { type Capture, type Interval, type Moment, Timeline } from './timeline';

const SHORTEST_CHECKED_NAME = 5;

/** What a name means at one place in a flow. */
export type Lookup =
  | { kind: 'variable'; origin: Origin }
  | { kind: 'captured-later' | 'captured-beside' | 'captured-in-each' | 'captured-in-defer'; line: number }
  | { kind: 'own-capture' | 'unknown' };

type Bindings = Map<string, Origin>;

/** The whole flow, or the body of an `each`. No loop crosses its edge. */
interface LoopScope {
  each?: GroupItem;
  /** From the latest label to the furthest jump. */
  loop?: Interval;
}

/** The variables that are set at the place that the compiler has reached. */
export class Variables {
  private readonly timeline: Timeline;
  private readonly bindings: Bindings = new Map();
  /** What each binding replaced, so that it can be undone. */
  private readonly trail: [name: string, replaced: Origin | undefined][] = [];
  private readonly branches: { group: Interval; branch: Interval }[] = [];
  private readonly loopScopes: LoopScope[] = [{}];
  private readonly slips = new SlipIndex<{ name: string; span: Span }>(SHORTEST_CHECKED_NAME);

  /** `given` are set before the first step. */
  constructor(items: Item[], given: string[] = []) {
    for (const name of given) this.bindings.set(name, NO_AGENT);
    this.timeline = new Timeline(items);
    for (const capture of this.timeline.captureBy.values()) this.slips.add(capture.name, capture);
  }

  lookUp(name: string, user: Moment): Lookup {
    const now = this.timeline.intervalOf(user).start;
    const captures = this.timeline.captures.get(name) ?? [];
    const passed = countWhile(captures, ({ time }) => time < now);
    const [previous, next] = [captures[passed - 1], captures[passed]];
    const bound = this.bindings.get(name);
    const looped = next ? this.fromEarlierPass(captures, previous, next) : [];
    if (looped.length > 0)
      return { kind: 'variable', origin: either(bound, ...looped.map(({ origin }) => origin)) };
    if (bound) return { kind: 'variable', origin: bound };
    if (next?.by === user) return { kind: 'own-capture' };

    const beside = [previous, next].find((capture) => capture && this.isBeside(capture));
    if (beside) return { kind: 'captured-beside', line: lineOf(beside.span) };
    if (next) return { kind: 'captured-later', line: lineOf(next.span) };
    if (!previous) return { kind: 'unknown' };
    return {
      kind: previous.isInCleanUp ? 'captured-in-defer' : 'captured-in-each',
      line: lineOf(previous.span),
    };
  }

  /** Every name that `lookUp` may know. */
  names(): string[] {
    return [...new Set([...this.bindings.keys(), ...this.timeline.captures.keys()])];
  }

  meantBy(name: string): { name: string; line: number } | undefined {
    const meant = this.slips.find(name);
    return meant && { name: meant.name, line: lineOf(meant.span) };
  }

  capture(moment: Moment, origin: Origin): void {
    const capture = this.timeline.captureBy.get(moment);
    capture?.origin.origins.push(origin);
    if (capture) this.bind(capture.name, origin);
  }

  startLoop(label: StepItem): void {
    const loopScope = this.loopScopes.at(-1) ?? {};
    const end = Math.max(loopScope.loop?.end ?? 0, this.timeline.loopEnds.get(label) ?? 0);
    loopScope.loop = { start: this.timeline.intervalOf(label).start, end };
  }

  /** An arm may not run, so what it captures adds to the earlier values and does not replace them. */
  inArm<T>(compile: () => T): T {
    const [result, bound] = this.apart(compile);
    for (const [name, origin] of bound) this.bind(name, either(origin, this.bindings.get(name)));
    return result;
  }

  /** No branch sees what another captures, and afterwards all of it is set. */
  inBranches<T>(parallel: ParallelItem, compile: (branch: Item) => T): T[] {
    const group = this.timeline.intervalOf(parallel);
    const outcomes = parallel.branches.map((branch) => {
      this.branches.push({ group, branch: this.timeline.intervalOf(branch) });
      const outcome = this.apart(() => compile(branch));
      this.branches.pop();
      return outcome;
    });
    const merged: Bindings = new Map();
    for (const [, bound] of outcomes) {
      for (const [name, origin] of bound)
        merged.set(name, merged.has(name) ? either(origin, merged.get(name)) : origin);
    }
    for (const [name, origin] of merged) this.bind(name, origin);
    return outcomes.map(([result]) => result);
  }

  inEach<T>(each: GroupItem, given: Bindings, compile: () => T): T {
    for (const name of given.keys()) this.slips.add(name, { name, span: each.span });
    this.loopScopes.push({ each });
    const [result] = this.apart(() => {
      for (const [name, origin] of given) this.bind(name, origin);
      return compile();
    });
    this.loopScopes.pop();
    return result;
  }

  /** What a clean-up captures is its own. */
  inCleanUp<T>(compile: () => T): T {
    return this.apart(compile)[0];
  }

  /** The captures after this place whose values a jump can carry back to it. */
  private fromEarlierPass(captures: Capture[], previous: Capture | undefined, next: Capture): Capture[] {
    return this.loopScopes.flatMap(({ each, loop }) => {
      if (!loop || next.time > loop.end) return [];
      const isReplacedInLoop = previous && previous.time > loop.start && this.bindings.has(next.name);
      if (isReplacedInLoop) return [];
      const last = captures[countWhile(captures, ({ time }) => time <= loop.end) - 1] ?? next;
      return [next, last].filter((capture) => capture.each === each && !this.isBeside(capture));
    });
  }

  private isBeside({ time }: Capture): boolean {
    const isIn = ({ start, end }: Interval): boolean => start <= time && time <= end;
    return this.branches.some(({ group, branch }) => isIn(group) && !isIn(branch));
  }

  private bind(name: string, origin: Origin): void {
    this.trail.push([name, this.bindings.get(name)]);
    this.bindings.set(name, origin);
  }

  /** Compiles something, then takes back the bindings that it made and returns them. */
  private apart<T>(compile: () => T): [T, Bindings] {
    const mark = this.trail.length;
    const result = compile();
    const bound: Bindings = new Map();
    for (const [name, replaced] of this.trail.splice(mark).reverse()) {
      const latest = this.bindings.get(name);
      if (latest && !bound.has(name)) bound.set(name, latest);
      if (replaced) this.bindings.set(name, replaced);
      else this.bindings.delete(name);
    }
    return [result, bound];
  }
}
