import { join } from 'node:path';
import { msToTs, tsToMs } from '@temporalio/common';
import { temporal } from '@temporalio/proto';
import { digest } from '../../storage/digest';
import { readJson, writeDurably } from '../../storage/files';
import type { Service } from './service';
import { digestOf, type Stamps, type Time } from './stamps';

type Start = temporal.api.history.v1.IWorkflowExecutionStartedEventAttributes;
type Description = temporal.api.workflowservice.v1.IDescribeScheduleResponse;

interface Key {
  namespace: string;
  scheduleId: string;
}

interface Change {
  schedule?: temporal.api.schedule.v1.ISchedule | null;
  patch?: temporal.api.schedule.v1.ISchedulePatch | null;
}

/** What the owner has asked of a schedule. */
interface Orders {
  /** Digests of what it has been told to start. */
  actions: string[];
  /** A digest of its times, as the server has written them out. */
  times?: string;
  createdAt: number;
  changedAt: number;
  triggers: number[];
  backfills: [from: number, to: number][];
}

/** The server writes a start's time in whole seconds. */
const ROUNDING_MS = 1000;
/** How long a trigger may take to reach the server. */
const TRIGGER_MS = 90_000;

/** The server itself starts a schedule's runs, so they have no stamp. They are held against the owner's orders. */
export class Schedules {
  private line: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly stamps: Stamps,
    private readonly service: Service,
  ) {}

  /** Notes a change of the owner's before `send` makes it, since a run may start at once. */
  change(key: Key, { schedule, patch }: Change, send: () => Promise<unknown>): Promise<void> {
    return this.inOrder(async () => {
      const now = Date.now();
      const orders = (await this.ordersFor(key)) ?? newOrders(now);
      const action = schedule?.action?.startWorkflow;
      if (action) orders.actions = [...new Set([...orders.actions, digestOfAction(action)])];
      if (patch?.triggerImmediately) orders.triggers.push(now);
      for (const { startTime, endTime } of patch?.backfillRequest ?? [])
        orders.backfills.push([tsToMs(startTime), tsToMs(endTime)]);
      await this.save(key, orders);
      // A patch leaves the times as they are. A deletion has neither a schedule nor a patch.
      if (!(await send()) || (patch && !schedule)) return;
      const times = schedule ? digestOfTimes(await this.describe(key)) : undefined;
      await this.save(key, { ...orders, times, changedAt: Date.now() });
    });
  }

  /** Otherwise a client that saves what it has read would make a stranger's action the owner's. */
  async clean(key: Key, description: Description): Promise<void> {
    const action = description.schedule?.action?.startWorkflow;
    const orders = await this.inOrder(() => this.ordersFor(key));
    if (action && !orders?.actions.includes(digestOfAction(action)))
      Object.assign(action, { workflowType: { name: 'refused:schedule' }, input: null, memo: null });
  }

  /** Whether this start is one that the owner's schedule was to make, and the first for its time. */
  accountFor(namespace: string, start: Start, startedAt: Time): Promise<boolean> {
    const key = { namespace, scheduleId: attribute(start, 'TemporalScheduledById') };
    const due = Date.parse(attribute(start, 'TemporalScheduledStartTime'));
    const use = (what: string): string => digest(JSON.stringify([namespace, key.scheduleId, what]), 24);
    return this.inOrder(async () => {
      const orders = due <= tsToMs(startedAt) + ROUNDING_MS ? await this.ordersFor(key) : undefined;
      if (!orders?.actions.includes(digestOfAction(start))) return false;
      if (this.stamps.wasUsed(use(`due ${due}`), startedAt)) return true;
      const isOrdered =
        // The times that it had then are no longer known.
        tsToMs(startedAt) <= orders.changedAt ||
        orders.backfills.some(([from, to]) => due > from - ROUNDING_MS && due <= to) ||
        (due >= orders.createdAt && (await this.isDue(key, orders, due))) ||
        orders.triggers.some(
          (time) =>
            due > time - ROUNDING_MS &&
            due < time + TRIGGER_MS &&
            this.stamps.useOnce(use(`trigger ${time}`), startedAt),
        );
      return isOrdered && this.stamps.useOnce(use(`due ${due}`), startedAt);
    });
  }

  private async isDue(key: Key, orders: Orders, due: number): Promise<boolean> {
    const description = await this.describe(key);
    if (!description || digestOfTimes(description) !== orders.times) return false;
    const jitter = description.schedule?.spec?.jitter;
    const range = { startTime: msToTs(due - 1), endTime: msToTs(due + (jitter ? tsToMs(jitter) : 0)) };
    const matching = await this.service.call('ListScheduleMatchingTimes', { ...key, ...range });
    return Boolean(matching?.startTime.length);
  }

  /** A schedule that has not changed since before there were stamps is taken as the owner's. */
  private async ordersFor(key: Key): Promise<Orders | undefined> {
    const known = readJson<Orders>(this.fileOf(key));
    if (known || !this.stamps.predates(msToTs(0))) return known;
    const description = await this.describe(key);
    const { info, schedule } = description ?? {};
    const action = schedule?.action?.startWorkflow;
    if (!action || !this.stamps.predates(info?.updateTime ?? info?.createTime)) return undefined;
    const actions = [digestOfAction(action)];
    const orders = { ...newOrders(tsToMs(info?.createTime)), actions, times: digestOfTimes(description) };
    await this.save(key, orders);
    return orders;
  }

  private describe({ namespace, scheduleId }: Key): Promise<Description | undefined> {
    return this.service.call('DescribeSchedule', { namespace, scheduleId });
  }

  private save(key: Key, orders: Orders): Promise<void> {
    return writeDurably(this.fileOf(key), JSON.stringify(orders));
  }

  private fileOf({ namespace, scheduleId }: Key): string {
    return join(this.stamps.folder, 'schedules', digest(JSON.stringify([namespace, scheduleId]), 32));
  }

  private inOrder<T>(work: () => Promise<T>): Promise<T> {
    const result = this.line.then(work);
    this.line = result.catch(() => undefined);
    return result;
  }
}

function newOrders(time: number): Orders {
  return { actions: [], createdAt: time, changedAt: time, triggers: [], backfills: [] };
}

function digestOfAction({
  workflowType,
  taskQueue,
  input,
}: Pick<Start, 'workflowType' | 'taskQueue' | 'input'>): string {
  return digest(JSON.stringify([workflowType?.name, taskQueue?.name, digestOf(input)]), 32);
}

function digestOfTimes(description: Description | undefined): string {
  return digest(temporal.api.schedule.v1.ScheduleSpec.encode(description?.schedule?.spec ?? {}).finish(), 32);
}

/** Empty unless it is a text. */
function attribute({ searchAttributes }: Start, name: string): string {
  try {
    const value: unknown = JSON.parse(
      Buffer.from(searchAttributes?.indexedFields?.[name]?.data ?? []).toString(),
    );
    return typeof value === 'string' ? value : '';
  } catch {
    return '';
  }
}
