import { Halt } from '../halt';
import type { Outcome } from '../outcome';

/** A run's memo holds them. */
const MOST_NAMED = 10;

/** Notes which of a block's items fail, so that the block's failure can name them. */
export class FailedItems {
  private readonly failed: { index: number; name: string; outcome: Outcome }[] = [];

  constructor(private readonly count: number) {}

  /** It only listens. To pass the outcome on would delay it, and change the order in which a history replays. */
  watch(index: number, name: string, ending: Promise<Outcome>): void {
    const note = (outcome: Outcome): void => {
      if (outcome.status !== 'passed') this.failed.push({ index, name, outcome });
    };
    ending.then(note, (error: unknown) => error instanceof Halt && note(error.outcome));
  }

  /** The block's outcome. The item whose failure it has comes first. */
  namedIn(outcome: Outcome): Outcome {
    const { failure, status } = outcome;
    if (!failure) return outcome;
    const rank = (item: { index: number; outcome: Outcome }): number =>
      item.outcome.failure === failure ? -1 : item.index;
    const failed = this.failed
      .filter((item) => item.outcome.status === status)
      .sort((a, b) => rank(a) - rank(b));
    // A block within the item has named it more exactly.
    const names = failed
      .slice(0, MOST_NAMED)
      .map((item) => item.outcome.failure?.items?.names[0] ?? item.name);
    return { ...outcome, failure: { ...failure, items: { failed: failed.length, of: this.count, names } } };
  }

  /** The same for what the block throws. */
  namedInError(error: unknown): unknown {
    return error instanceof Halt ? new Halt(this.namedIn(error.outcome), error.fatal) : error;
  }
}
