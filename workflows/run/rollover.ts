import { CancellationScope } from '@temporalio/workflow';
import type { JournalHooks } from '../../interpreter/journal/journal';
import { activity } from '../activity';
import { isHistoryOver } from '../history-size';
import { until } from '../ordering';

/**
 * The server suggests 4,096 events, and allows 51,200. Each new run replays the whole journal, so fewer
 * and longer histories are cheaper.
 */
const MAX_EVENTS = 12_000;
const MAX_HISTORY_BYTES = 15_000_000;
/** Picking a step up again takes events too, and must not by itself fill the new history. */
const EVENTS_TO_PICK_UP = 12;
/** So that no workflow task is too long. */
const REPLAYS_BETWEEN_PAUSES = 1000;

/** When a run hands over to a new Temporal run, and how the new one gets going. */
export class Rollover implements Pick<JournalHooks, 'beforeReplay'> {
  private frozen = false;
  private replays = 0;
  private pause?: Promise<void>;

  constructor(
    private readonly maxEvents = MAX_EVENTS,
    private readonly pickedUp = 0,
  ) {}

  beforeReplay(): Promise<void> | undefined {
    if (++this.replays % REPLAYS_BETWEEN_PAUSES === 0) {
      const pausing = (): Promise<void> => activity('doNothing', undefined, 'replay the journal');
      this.pause ??= CancellationScope.nonCancellable(pausing).then(() => (this.pause = undefined));
    }
    return this.pause;
  }

  beforeWork(mayStart: () => boolean): Promise<void> {
    return until(() => !this.frozen && !this.pause && mayStart());
  }

  /** Resolves when all that the journal holds has been replayed, also in a run that has been cancelled. */
  replayed(): Promise<void> {
    return CancellationScope.nonCancellable(() => until(() => !this.pause));
  }

  /** Steps may start again. */
  callOff(): void {
    this.frozen = false;
  }

  /** Resolves when the history is long enough. From then on, no step starts. */
  async due(): Promise<void> {
    const limit = { events: this.maxEvents + this.pickedUp * EVENTS_TO_PICK_UP, bytes: MAX_HISTORY_BYTES };
    await until(() => isHistoryOver(limit) && !this.pause);
    this.frozen = true;
  }
}
