import { statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { FullInput } from '../../../client/start';
import type { Trigger } from '../../../dsl/triggers/trigger';
import { parseJson } from '../../../interpreter/values';
import { TenutoError } from '../../../project/errors';
import { digest } from '../../../storage/digest';
import { namesIn, readJson, readText, writeDurably } from '../../../storage/files';
import { refuseNewer } from '../../../storage/format';
import type { Home } from '../../../storage/home';

export const FORMAT = 1;

const definitionSchema = z.object({
  format: z.literal(FORMAT),
  id: z.string(),
  /** It lasts from the first `add` until `rm`. Its events are kept under this name. */
  life: z.string().regex(/^[\w-]+$/),
  /** New with each `add`. */
  revision: z.string(),
  /** What each run starts with. `setting.environment` names the trigger's saved variables. */
  input: z.custom<FullInput & { plan: { trigger: Trigger } }>(),
  /** The parameters that were chosen. */
  params: z.array(z.string()),
  file: z.object({ path: z.string(), fingerprint: z.string() }).optional(),
  /** When it began to watch what it watches now, and where things stood then. */
  since: z.number(),
  firstCursor: z.unknown().optional(),
  secret: z.string().optional(),
});

const addressSchema = z.object({ host: z.string(), port: z.int() });

/** A trigger as it was added. Only a client writes it. */
export type Definition = z.infer<typeof definitionSchema>;

export type Address = z.infer<typeof addressSchema>;

const SUFFIX = '.trigger';

/** The triggers of one project's worker, in the home folder. */
export class TriggerFolder {
  readonly path: string;

  constructor(home: Home, worker: string) {
    this.path = join(home.path, 'triggers', worker);
  }

  static keyOf(flow: string): string {
    return digest(flow, 16);
  }

  keys(): string[] {
    return namesIn(this.path).flatMap((name) => (name.endsWith(SUFFIX) ? basename(name, SUFFIX) : []));
  }

  all(): Definition[] {
    return this.keys().flatMap((key) => this.read(key) ?? []);
  }

  read(key: string): Definition | undefined {
    const file = this.fileOf(key);
    const text = readText(file);
    if (text === undefined) return undefined;
    const stored = parseJson(text);
    const format = z.object({ format: z.number() }).safeParse(stored).data?.format;
    if (format) refuseNewer(`the trigger in ${file}`, format, FORMAT);
    const { data } = definitionSchema.safeParse(stored);
    if (!data) throw new TenutoError(`${file} is damaged. Delete it, and add its trigger again`);
    return data;
  }

  /** It changes with each `add`, and costs less than reading. */
  stampOf(key: string): string | undefined {
    const stats = statSync(this.fileOf(key), { throwIfNoEntry: false });
    return stats && `${stats.ino} ${stats.mtimeMs}`;
  }

  save(definition: Definition): Promise<void> {
    return writeDurably(
      this.fileOf(TriggerFolder.keyOf(definition.input.plan.name)),
      JSON.stringify(definition),
    );
  }

  async remove(definition: Definition): Promise<void> {
    await rm(this.fileOf(TriggerFolder.keyOf(definition.input.plan.name)), { force: true });
    await this.removeEvents(definition);
  }

  /** What its worker keeps for a trigger. */
  eventsOf({ life }: Definition): string {
    return join(this.path, life);
  }

  removeEvents(definition: Definition): Promise<void> {
    return rm(this.eventsOf(definition), { recursive: true, force: true, maxRetries: 3 });
  }

  /** Where the project takes webhooks. It outlasts its triggers, since a tunnel may lead there. */
  address(): Address | undefined {
    return addressSchema.optional().parse(readJson(join(this.path, 'address.json')));
  }

  saveAddress(address: Address): Promise<void> {
    return writeDurably(join(this.path, 'address.json'), JSON.stringify(address));
  }

  private fileOf(key: string): string {
    return join(this.path, key + SUFFIX);
  }
}
