import type Anthropic from '@anthropic-ai/sdk';
import type { BlobStore } from '../../storage/blobs';

/** Fixed when a conversation starts, because the model's thinking is bound to it. */
export interface Setup {
  system: string;
  tools: Anthropic.ToolUnion[];
}

/** What a tool returned. */
export type ToolOutput = Pick<Anthropic.ToolResultBlockParam, 'content' | 'is_error'>;

/** A part of a message, or of a tool's result. */
export type Block =
  | Anthropic.ContentBlockParam
  | Exclude<Anthropic.ToolResultBlockParam['content'], string | undefined>[number];

/** A message as it is stored. A tool's output is a blob already, so it is named and not copied. */
export type Entry =
  | { role: 'user'; text: string; isFollowUp?: boolean }
  | { role: 'user'; results: { id: string; blob: string }[] }
  /** `tokens` is the size of the whole conversation so far, as the service counted it. */
  | { role: 'assistant'; content: Anthropic.ContentBlockParam[]; tokens: number };

type Link = { setup: Setup } | { parent: string; entry: Entry };

/** An append-only chain of blobs, like commits. One hash names it, and each turn stores only what is new. */
export class Conversation {
  private constructor(
    private readonly blobs: BlobStore,
    readonly head: string,
    readonly setup: Setup,
    readonly entries: Entry[],
  ) {}

  static async start(blobs: BlobStore, setup: Setup): Promise<Conversation> {
    return new Conversation(blobs, await blobs.putJson({ setup }), setup, []);
  }

  static async load(blobs: BlobStore, head: string): Promise<Conversation> {
    const entries: Entry[] = [];
    let link = await blobs.getJson<Link>(head);
    for (; 'parent' in link; link = await blobs.getJson<Link>(link.parent)) entries.push(link.entry);
    return new Conversation(blobs, head, link.setup, entries.reverse());
  }

  /** The tool calls of the last turn, without reading the turns before it. */
  static async lastCalls(blobs: BlobStore, head: string): Promise<Anthropic.ToolUseBlockParam[]> {
    const link = await blobs.getJson<Link>(head);
    return callsIn('entry' in link ? link.entry : undefined);
  }

  async with(entry: Entry): Promise<Conversation> {
    const head = await this.blobs.putJson({ parent: this.head, entry });
    return new Conversation(this.blobs, head, this.setup, [...this.entries, entry]);
  }

  /** Puts an entry in front of the last `count`, which no reply may have followed yet. */
  async withBeforeLast(count: number, entry: Entry): Promise<Conversation> {
    const { blobs, setup, entries } = this;
    const link = await blobs.getJson<Link>(this.head);
    if (count === 0 || !('parent' in link)) return this.with(entry);
    const before = new Conversation(blobs, link.parent, setup, entries.slice(0, -1));
    return (await before.withBeforeLast(count - 1, entry)).with(link.entry);
  }

  /** Takes the tool results since the last reply from `messages`. No thinking is bound to those yet. */
  async withNewResultsOf(messages: Anthropic.MessageParam[]): Promise<Conversation> {
    const { blobs, setup, entries } = this;
    const [entry, message] = [entries.at(-1), messages[entries.length - 1]];
    const link = await blobs.getJson<Link>(this.head);
    if (!entry || !message || entry.role === 'assistant' || !('parent' in link)) return this;
    const before = await new Conversation(blobs, link.parent, setup, entries.slice(0, -1)).withNewResultsOf(
      messages,
    );
    if (!('results' in entry) || typeof message.content === 'string') return before.with(entry);
    const results = message.content
      .flatMap((block) => (block.type === 'tool_result' ? [block] : []))
      .map(async ({ tool_use_id: id, content, is_error }) => ({
        id,
        blob: await blobs.putJson({ content, is_error }),
      }));
    return before.with({ ...entry, results: await Promise.all(results) });
  }

  async messages(): Promise<Anthropic.MessageParam[]> {
    const messages: Anthropic.MessageParam[] = [];
    for (const entry of this.entries)
      messages.push({ role: entry.role, content: await this.contentOf(entry) });
    return messages;
  }

  private async contentOf(entry: Entry): Promise<Anthropic.ContentBlockParam[]> {
    if ('content' in entry) return entry.content;
    if ('text' in entry) return [{ type: 'text', text: entry.text }];
    return Promise.all(
      entry.results.map(async ({ id, blob }) => ({
        type: 'tool_result' as const,
        tool_use_id: id,
        ...(await this.blobs.getJson<ToolOutput>(blob)),
      })),
    );
  }
}

export function callsIn(entry: Entry | undefined): Anthropic.ToolUseBlockParam[] {
  return entry && 'content' in entry ? entry.content.filter((block) => block.type === 'tool_use') : [];
}

export function blocksOf<Given extends Block>(
  content: string | Given[] = [],
): (Given | Anthropic.TextBlockParam)[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

export function textOf(content: Anthropic.ContentBlockParam[]): string {
  return content.map((block) => (block.type === 'text' ? block.text : '')).join('');
}
