import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { DailySpending, type Today } from '../../record/daily-spending';
import { spendingFolder } from '../../record/spend-log';
import { type Hold, Holds } from './holds';

const POLL_MS = 100;
/** How long a request waits in its turn for others to end. After that its run waits, and shows why. */
const PATIENCE_MS = 10_000;
/** A worker's waiting requests and running programs share one look at the disk. */
const SHARED_LOOK_MS = 50;

export interface Look extends Today {
  /** Some of the budget is neither spent nor held. */
  hasRoom: boolean;
}

const gates = new Map<string, DailyGate>();

/**
 * Lets a request start only while today's spending, with the most that all requests under way can cost, is below the
 * daily budget. So only one request can pass it.
 */
export class DailyGate {
  readonly spending: DailySpending;
  private readonly holds: Holds;
  private readonly looks = new LRUCache<number, Look>({ max: 100, ttl: SHARED_LOOK_MS });

  constructor(homePath: string) {
    this.spending = new DailySpending(homePath);
    this.holds = new Holds(join(spendingFolder(homePath), 'holds'));
  }

  static of(homePath: string): DailyGate {
    const gate = gates.get(homePath) ?? new DailyGate(homePath);
    gates.set(homePath, gate);
    return gate;
  }

  /** Holds `usd` for a request. Absent if the request has to wait, or is no longer wanted. */
  async admit(
    usd: number,
    settingUsd: number,
    { signal, isWanted }: { signal?: AbortSignal; isWanted: () => boolean },
  ): Promise<Hold | undefined> {
    if (usd === 0 || settingUsd === Infinity) return this.hold(usd);
    let hold = this.tryToHold(usd, settingUsd);
    for (const deadline = Date.now() + PATIENCE_MS; !hold && Date.now() < deadline;) {
      const { spentUsd, capUsd } = this.look(settingUsd);
      if (spentUsd >= capUsd) break;
      await sleep(POLL_MS * (0.5 + Math.random()), undefined, { signal });
      if (!isWanted()) break;
      if (this.look(settingUsd).hasRoom) hold = this.tryToHold(usd, settingUsd);
    }
    return hold;
  }

  /** For work that goes on whatever is left. */
  hold(usd: number): Hold {
    return this.holds.place(usd);
  }

  /** Whether a program should stop before its next request. Those that began first go on longest. */
  isUsedUpFor(hold: Hold, settingUsd: number): boolean {
    if (hold.usd === 0 || settingUsd === Infinity) return false;
    return !this.look(settingUsd).hasRoom && !this.lookNow(settingUsd, (name) => name < hold.name).hasRoom;
  }

  look(settingUsd: number): Look {
    const look = this.looks.get(settingUsd) ?? this.lookNow(settingUsd);
    if (!this.looks.has(settingUsd)) this.looks.set(settingUsd, look);
    return look;
  }

  /** It holds before it looks. So of two workers that try at once, at least one sees the other. */
  private tryToHold(usd: number, settingUsd: number): Hold | undefined {
    const hold = this.hold(usd);
    let hasRoom = false;
    try {
      ({ hasRoom } = this.lookNow(settingUsd, (name) => name !== hold.name));
    } finally {
      if (!hasRoom) hold.release();
      this.looks.clear();
    }
    return hasRoom ? hold : undefined;
  }

  private lookNow(settingUsd: number, counted?: (name: string) => boolean): Look {
    // Holds first: a request is charged before its hold goes, so it is in one sum at least.
    const heldUsd = this.holds.usd(counted);
    const today = this.spending.today(settingUsd);
    return { ...today, hasRoom: today.spentUsd + heldUsd < today.capUsd };
  }
}
