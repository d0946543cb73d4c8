import { rm } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { digest } from '../../../storage/digest';
import { namesIn, readJson, writeDurably } from '../../../storage/files';
import { Lock } from '../../../storage/lock';
import { type Connection, connectionSchema, type Place, placeSchema, updateSchema } from './bot';

const questionSchema = z.object({
  id: z.string(),
  askedAt: z.string(),
  kind: z.enum(['approval', 'text']),
  canRetry: z.boolean(),
  choices: z.array(z.string()).optional(),
  default: z.string().optional(),
  secret: z.boolean().optional(),
});

const messageSchema = z.object({
  /** The notice's id. A message that was posted twice has two records with the same key. */
  key: z.string(),
  place: placeSchema,
  notice: z.object({ title: z.string(), message: z.string(), command: z.string().optional() }),
  run: z.string(),
  /** Tells the run from a later one with the same id. */
  spool: z.string(),
  question: questionSchema.optional(),
  /** The worker that posted it. Only that one is sure to have the run's server and key. */
  worker: z.string(),
  /** Where its settings come from, so that who may answer is looked up each time. */
  origin: z.object({ project: z.string(), cwd: z.string(), shell: z.record(z.string(), z.string()) }),
  /** What was chosen, if the answer came from here. */
  answer: z.string().optional(),
  /** Since when it shows its outcome, and has no buttons. */
  closedAt: z.number().optional(),
  /** When the run was found to have ended. */
  endedAt: z.number().optional(),
});

/** A message that Tenuto has posted. */
export type Message = z.infer<typeof messageSchema>;

const entrySchema = z.object({
  id: z.string(),
  /** Entries are handled in this order. */
  order: z.number(),
  /** Absent for a refusal, which the listener gives. */
  worker: z.string().optional(),
  update: updateSchema,
  /** Absent if the update is about no message of Tenuto's. */
  key: z.string().optional(),
  /** Settled when it is taken, so that a second attempt cannot tell what the first gave as an answer. */
  task: z.discriminatedUnion('type', [
    z.object({ type: z.enum(['answer', 'tell']) }),
    z.object({ type: z.literal('respond'), text: z.string() }),
  ]),
});

/** An update that was taken from the service, and is not yet dealt with. */
export type Entry = z.infer<typeof entrySchema>;

/** What the workers of a home know of one bot. One of them listens and fills the inbox, and each empties its own part. */
export class BotStore {
  private readonly folder: string;

  constructor(
    home: string,
    readonly name: string,
  ) {
    this.folder = join(home, 'chat', name);
  }

  static all(home: string): BotStore[] {
    return namesIn(join(home, 'chat'))
      .map((name) => new BotStore(home, name))
      .filter(({ folder }) => existsSync(join(folder, 'connection.json')));
  }

  /** Whoever holds the lock of this name is the bot's one listener. */
  get lockName(): string {
    return `chat-${this.name}`;
  }

  /** Held from before a message is posted until it is on record, since a reply may come in between. */
  whilePosting<T>(work: () => Promise<T>): Promise<T> {
    return Lock.during(join(this.folder, 'posting.lock'), work);
  }

  connection(): Connection | undefined {
    return this.read(connectionSchema, 'connection.json');
  }

  saveConnection(connection: Connection): Promise<void> {
    return this.write('connection.json', connection);
  }

  /** Why the listener cannot listen, if it cannot. */
  problem(): string | undefined {
    return this.read(z.string(), 'problem.json');
  }

  saveProblem(problem: string | undefined): Promise<void> {
    return problem === undefined ? this.remove('problem.json') : this.write('problem.json', problem);
  }

  messages(prefix = '', suffix = '.json'): Message[] {
    return this.names('messages')
      .filter((name) => name.startsWith(prefix) && name.endsWith(suffix))
      .flatMap((name) => this.read(messageSchema, `messages/${name}`) ?? []);
  }

  messageAt(place: Place): Message | undefined {
    return this.messages('', endOfName(place))[0];
  }

  messageWith(key: string): Message | undefined {
    return this.messages(`${key}.`)[0];
  }

  saveMessage(message: Message): Promise<void> {
    return this.write(`messages/${message.key}${endOfName(message.place)}`, message);
  }

  async forgetMessage({ key, place }: Message): Promise<void> {
    await this.remove(`messages/${key}${endOfName(place)}`);
    if (!this.messageWith(key)) await this.remove(`done/${key}`);
  }

  inbox(): Entry[] {
    return this.names('inbox')
      .flatMap((name) => this.read(entrySchema, `inbox/${name}`) ?? [])
      .sort((left, right) => left.order - right.order);
  }

  /** In this order, since `finish` may be under way in another process. */
  hasTaken({ id, key }: Pick<Entry, 'id' | 'key'>): boolean {
    return [`inbox/${id}.json`, `done/${key}/${id}`].some((path) => existsSync(join(this.folder, path)));
  }

  saveEntry(entry: Entry): Promise<void> {
    return this.write(`inbox/${entry.id}.json`, entry);
  }

  async finish({ id, key }: Entry): Promise<void> {
    if (key) await this.write(`done/${key}/${id}`, true);
    await this.remove(`inbox/${id}.json`);
  }

  /** Removes the tokens once no message needs them. That also stops the listener. */
  async closeIfUnused(): Promise<void> {
    const isUnused = (): boolean => this.names('messages').length + this.names('inbox').length === 0;
    if (!isUnused()) return;
    await this.whilePosting(async () => {
      if (isUnused()) await Promise.all([this.remove('connection.json'), this.remove('problem.json')]);
    });
  }

  private names(folder: string): string[] {
    return namesIn(join(this.folder, folder)).filter((name) => name.endsWith('.json'));
  }

  private read<T>(schema: z.ZodType<T>, path: string): T | undefined {
    return schema.optional().parse(readJson(join(this.folder, path)));
  }

  private write(path: string, data: unknown): Promise<void> {
    return writeDurably(join(this.folder, path), JSON.stringify(data));
  }

  private remove(path: string): Promise<void> {
    return rm(join(this.folder, path), { force: true, recursive: true });
  }
}

function endOfName({ chat, id }: Place): string {
  return `.${digest(`${chat} ${id}`, 16)}.json`;
}
