import type { Client } from '@temporalio/client';
import { ANSWER_SIGNAL, type Receipt, RECEIPT_QUERY } from '../../../protocol/names';
import { parseSteering, STEERING_RECEIPT_QUERY, type SteeringReceipt } from '../../../protocol/steering';
import { oneLine, replacer } from '../../../protocol/text';
import type { Home } from '../../../storage/home';
import { SERVICE_NAMES } from './bot';
import { offerIn, SECRET_REFUSAL } from './content';
import { answerIn, tellingIn } from './replies';
import { RunLink } from './run-link';
import type { ServiceName } from './setup';
import type { BotStore, Entry, Message } from './store';

const NAME_CHARS = 60;
/** A signal that has had no receipt for this long is sent again. */
const RESEND_MS = 5 * 60_000;

/** Gives the sender's name, which may take a request. */
type Signer = () => Promise<string>;

/**
 * Passes what people did on to their runs. Each signal has the id of its entry. The run takes an id once and keeps its
 * receipt, so an entry may be relayed any number of times.
 */
export class Relay {
  /** When this process sent each entry whose receipt is still to come. */
  private readonly sent = new Map<string, number>();

  constructor(
    private readonly client: Client,
    private readonly home: Home,
    private readonly store: BotStore,
  ) {}

  /** Returns what to tell the person, or nothing if it is too early to say. */
  async relay(entry: Entry, by: Signer): Promise<string | undefined> {
    const message = this.store.messageAt(entry.update.target);
    if (!message) return 'That run has ended.';
    const response = await (entry.task.type === 'tell'
      ? this.tell(entry, message, by)
      : this.answer(entry, message, by));
    if (response !== undefined) this.sent.delete(entry.id);
    else if (!this.hasSent(entry)) this.sent.set(entry.id, Date.now());
    return response;
  }

  private async answer(entry: Entry, message: Message, by: Signer): Promise<string | undefined> {
    const { id, update } = entry;
    const link = await RunLink.to(this.client, message);
    // The receipt is read second, or an answer that lands in between would be taken for somebody else's.
    const question = await link.question(message.question?.id ?? '');
    const receipt = await link.query<Receipt>(RECEIPT_QUERY, id);
    if (receipt?.taken) {
      const { action, label } = offerIn(update.text, message) ?? {};
      const answer =
        typeof action === 'number' ? label : action === 'default' ? message.question?.default : undefined;
      if (answer) await this.store.saveMessage({ ...message, answer });
      return update.kind === 'tap' ? '' : 'The run has your answer.';
    }
    if (typeof question === 'string') return `Your answer came too late. ${question}.`;
    if (receipt) return `Your answer was not taken: ${receipt.reason}`;
    if (this.hasSent(entry)) return undefined;
    if (question.secret) return SECRET_REFUSAL;

    const { secrets = [] } = (await link.changes({ steps: false })) ?? {};
    const text = update.kind === 'tap' ? update.text : this.sealed(update.text, secrets);
    const answer = answerIn({ ...update, text }, message, question);
    if (typeof answer === 'string') return answer;
    await link.handle?.signal(ANSWER_SIGNAL, { ...answer, question: question.id, by: await by(), id });
    return undefined;
  }

  private async tell(entry: Entry, message: Message, by: Signer): Promise<string | undefined> {
    const { id, update } = entry;
    const link = await RunLink.to(this.client, message, { orResumed: true });
    const receipt = await link.query<SteeringReceipt>(STEERING_RECEIPT_QUERY, id);
    if (receipt?.taken)
      return receipt.steps.length > 1 ? `Told ${receipt.steps.length} agents.` : 'Told the agent.';
    if (receipt) return `Nobody was told: ${receipt.reason}.`;
    if (link.ending) return `${message.run} has ended.`;
    if (this.hasSent(entry)) return undefined;

    const { run, secrets = [] } = (await link.changes({ steps: true })) ?? {};
    // It may be that secret, under the wrong message.
    if (run?.questions.some(({ secret }) => secret))
      return `${SECRET_REFUSAL} Nobody is told anything meanwhile.`;
    const telling = tellingIn(this.sealed(update.text, secrets), run?.steps ?? []);
    if (typeof telling === 'string') return telling;
    // The run ignores a malformed signal, so no receipt would come.
    const problem = parseSteering('tell', telling);
    if (typeof problem === 'string') return `Nobody was told: ${problem}.`;
    await link.handle?.signal('tell', { ...telling, by: await by(), id });
    return undefined;
  }

  private hasSent({ id }: Entry): boolean {
    return Date.now() - (this.sent.get(id) ?? 0) < RESEND_MS;
  }

  /** A secret of the run that a reply repeats stays out of its history. */
  private sealed(text: string, secrets: string[]): string {
    const seal = replacer(new Map(secrets.map((token) => [this.home.vault.unseal(token), token])));
    // These two would pass for a large value's token.
    return seal(text.replace(/[\ufdd0\ufdd1]/g, '').toWellFormed());
  }
}

/** Anyone can take any name, so the id goes with it. */
export function signature(service: ServiceName, id: string, name = ''): string {
  const shown = oneLine(name.replace(/[\p{Cc}\p{Cf}\ufdd0\ufdd1]/gu, ' '), NAME_CHARS).toWellFormed();
  const account = `${SERVICE_NAMES[service]} ${id}`;
  return shown ? `${shown} (${account})` : account;
}
