import type { IncomingHttpHeaders } from 'node:http';
import type { z } from 'zod';
import type { Value } from '../../dsl/compiled-flow';
import type { EventFilter } from '../../dsl/triggers/trigger';
import type { Variables } from '../../project/variables';
import type { Home } from '../../storage/home';

export interface SourceEvent {
  /** The same whenever and however the event is seen. A trigger starts one run for each id. */
  id: string;
  /** What the flow reads as `{event}`. */
  data: Record<string, Value>;
  /** For the source's own `beforeRun`. */
  note?: Value;
}

/** One trigger, as its source sees it. */
export interface SourceSite<Filter extends EventFilter> {
  on: Filter;
  home: Home;
  project: string;
  /** Where its runs work. */
  cwd: string;
  /** Those of whoever added the trigger, with today's `.env`. */
  variables: Variables;
  /** When it began to watch, in milliseconds. */
  since: number;
  signal: AbortSignal;
}

export interface Polled<Cursor> {
  /** Oldest first. They are stored together with the cursor. */
  events: SourceEvent[];
  cursor: Cursor;
  /** The pause before the next poll. */
  waitMs: number;
  /** Shown by `trigger ls`, until the next poll. */
  warning?: string;
}

export interface Polling<Filter extends EventFilter, Cursor> {
  cursor: z.ZodType<Cursor>;
  /**
   * Where things stand when the trigger is added. What it throws makes `trigger add` fail. `earlier` is where it had got
   * to, if it is added again with other options.
   */
  begin(site: SourceSite<Filter>, earlier?: { on: Filter; cursor: Cursor }): Promise<Cursor>;
  /** What it throws is shown by `trigger ls`. The poll is made again, at the error's `retryAt` if it has one. */
  poll(site: SourceSite<Filter>, cursor: Cursor): Promise<Polled<Cursor>>;
}

/** A POST to the trigger's address, within the limits on size and rate. */
export interface Delivery {
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Receiving<Filter extends EventFilter> {
  /** Whether the delivery is signed with the trigger's secret. */
  isSigned(delivery: Delivery, secret: string): boolean;
  /** Gets only signed deliveries. A `UsageError` is answered with 400, and any other error with 503. */
  eventsIn(site: SourceSite<Filter>, delivery: Delivery): Promise<SourceEvent[]>;
}

/** Where a kind of event comes from. */
export interface Source<Filter extends EventFilter, Cursor = never> {
  polling?: Polling<Filter, Cursor>;
  /** With this, the trigger gets an address and a secret. */
  receiving?: Receiving<Filter>;
  /** Returns variables to add to those of the event's run. It may be called again. */
  beforeRun?(site: SourceSite<Filter>, event: SourceEvent, run: string): Promise<Variables>;
}
