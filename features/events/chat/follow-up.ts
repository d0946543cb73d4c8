import { DeliveryError } from '../../../activities/notify/service';
import type { ResidentContext } from '../../../activities/resident';
import { type Memo, MEMO_KEY } from '../../../protocol/names';
import { quoted } from '../../../protocol/visibility';
import { type Connection, SERVICE_NAMES } from './bot';
import { closedContent } from './content';
import { Pauses, problemIn } from './pauses';
import { Relay, signature } from './relay';
import { RunLink } from './run-link';
import { openBot } from './setup';
import type { BotStore, Entry, Message } from './store';

const LOOK_MS = 2000;
const CALLS_MS = 20_000;
/** How long a message is known after its run's end. An idle worker stays up a little longer. */
const KEPT_MS = 10 * 60_000;
/** How long an outcome is tried for, after its run's end. */
const GIVE_UP_MS = 24 * 3600_000;

/** One worker's work for one bot: it empties its part of the inbox, and puts the outcomes in its messages. */
export class FollowUp {
  private readonly relay: Relay;
  private readonly pauses = new Pauses();
  /** The keys of the messages that were just answered. The list of runs may not show that yet. */
  private readonly answered = new Set<string | undefined>();
  private lookedAt = 0;
  private warning?: string;

  constructor(
    private readonly context: ResidentContext,
    private readonly store: BotStore,
  ) {
    this.relay = new Relay(context.client, context.home, store);
  }

  /** The listener also gives the refusals, which need no run. */
  async step(connection: Connection, isListener: boolean): Promise<void> {
    const mine = this.store
      .inbox()
      .filter(({ worker }) => (worker ? worker === this.context.name : isListener));
    // A reply must not overtake an earlier one to the same message.
    const stalled = new Set<string | undefined>();
    for (const entry of mine) {
      if (stalled.has(entry.key)) continue;
      if (!(await this.attempt(() => this.handle(entry, connection)))) stalled.add(entry.key);
    }
    if (this.answered.size === 0 && Date.now() - this.lookedAt < LOOK_MS) return;
    await this.attempt(() => this.updateMessages(connection));
    this.answered.clear();
    this.lookedAt = Date.now();
  }

  private async handle(entry: Entry, connection: Connection): Promise<void> {
    const { task, update } = entry;
    const bot = openBot(connection);
    if (task.type === 'respond') {
      if (await this.deliver(connection, () => bot.respond(update, task.text)))
        await this.store.finish(entry);
      return;
    }
    const by = async (): Promise<string> =>
      signature(connection.service, update.user.id, await bot.nameOf(update.user));
    const text = await this.relay.relay(entry, by);
    if (text === undefined) return;
    const settled: Entry = { ...entry, update: { ...update, text: '' }, task: { type: 'respond', text } };
    await this.store.saveEntry(settled);
    this.answered.add(entry.key);
    await this.handle(settled, connection);
  }

  private async updateMessages(connection: Connection): Promise<void> {
    const { store, context } = this;
    const messages = store.messages().filter(({ worker }) => worker === context.name);
    if (messages.length === 0) return store.closeIfUnused();
    const open = await this.openRuns();
    // These get their outcome once it is known whether that answer was taken, and so what was chosen.
    const answering = new Set(store.inbox().flatMap(({ key, task }) => (task.type === 'answer' ? key : [])));

    for (let message of messages) {
      const { key, run, question, closedAt } = message;
      const endedAt = open.has(run) ? undefined : (message.endedAt ?? Date.now());
      if (endedAt !== message.endedAt) await store.saveMessage((message = { ...message, endedAt }));
      const asks = question !== undefined && closedAt === undefined;
      if (endedAt !== undefined && Date.now() - endedAt > (asks ? GIVE_UP_MS : KEPT_MS)) {
        await store.forgetMessage(message);
        continue;
      }
      if (!asks || answering.has(key)) continue;
      const isListed = open
        .get(run)
        ?.some(({ id, askedAt }) => id === question.id && askedAt === question.askedAt);
      if (!isListed || this.answered.has(key))
        await this.attempt(() => this.close(message, question.id, connection));
    }
  }

  /** Shows the outcome, unless the question is open after all. */
  private async close(message: Message, question: string, connection: Connection): Promise<void> {
    const { client, home, name } = this.context;
    // An idle worker would stop, and leave the buttons there.
    home.worker(name).mark('wanted');
    if (this.pauses.remainingMs > 0) return;
    const outcome = await (await RunLink.to(client, message)).question(question);
    if (typeof outcome !== 'string') return;
    const closedAt = Date.now();
    const edit = (): Promise<void> =>
      openBot(connection).edit(message.place, closedContent(message, outcome));
    if (await this.deliver(connection, edit)) await this.store.saveMessage({ ...message, closedAt });
  }

  /** The questions of each open run, from one call that needs no worker. */
  private async openRuns(): Promise<Map<string, Memo['questions']>> {
    const { client, taskQueue } = this.context;
    const query = `TaskQueue = ${quoted(taskQueue)} AND ExecutionStatus = 'Running'`;
    const runs = new Map<string, Memo['questions']>();
    for await (const { workflowId, memo } of client.workflow.list({ query }))
      runs.set(workflowId, (memo?.[MEMO_KEY] as Memo | undefined)?.questions);
    return runs;
  }

  /** False if it is to be tried again. What the service refuses for good, as for a deleted message, is given up. */
  private async deliver({ service }: Connection, call: () => Promise<void>): Promise<boolean> {
    if (this.pauses.remainingMs > 0) return false;
    try {
      await call();
      this.pauses.reset();
      return true;
    } catch (error) {
      if (!(error instanceof DeliveryError)) throw error;
      this.warn(error, `A call to ${SERVICE_NAMES[service]} failed`);
      if (error.outlook.passing) this.pauses.failed(error);
      return !error.outlook.passing;
    }
  }

  /** One stuck run must not hold up the others. */
  private async attempt(work: () => Promise<void>): Promise<boolean> {
    try {
      await this.context.client.withDeadline(Date.now() + CALLS_MS, work);
      return true;
    } catch (error) {
      this.warn(error, 'Work for a chat failed, and is tried again');
      return false;
    }
  }

  private warn(error: unknown, message: string): void {
    const problem = problemIn(error);
    if (problem !== this.warning && !this.context.signal.aborted)
      this.context.warn(new Error(problem), message);
    this.warning = problem;
  }
}
