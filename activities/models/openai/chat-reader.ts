import { randomUUID } from 'node:crypto';
import type OpenAI from 'openai';
import { endingOf } from '../endings';
import type { Ending } from '../provider';
import { isCount, splitInput } from '../tokens';
import type { Draft, Listener, Reader } from './api';
import { OLLAMA_FINGERPRINT, type OllamaCount } from './ollama';
import { withoutThinking } from './think-tags';

type Fields = Record<string, unknown>;
type Chunk = Partial<OpenAI.ChatCompletionChunk>;
type CallPiece = OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall;

/** The fields that a service added to its message, and to each call by the call's id. */
export interface ChatEcho extends OllamaCount {
  message: Fields;
  calls: Record<string, Fields>;
}

/** Of DeepSeek and llama.cpp; of vLLM, Ollama and Groq; of OpenRouter; and of Gemini. */
const ECHOED = ['reasoning_content', 'reasoning', 'reasoning_details', 'extra_content'];
/** The fields of a part that grow from chunk to chunk. */
const GROWING = ['text', 'summary', 'thinking'];

export class ChatReader implements Reader<Chunk> {
  private text = '';
  /** Mistral sends its reasoning as parts of the content. */
  private readonly parts: Fields[] = [];
  private refusal = '';
  private finish?: string;
  private readonly calls: Draft['calls'] = [];
  private readonly callsByIndex = new Map<number, Draft['calls'][number]>();
  private readonly echo: ChatEcho = { message: {}, calls: {} };

  constructor(private readonly listener: Listener) {}

  add(chunk: Chunk): void {
    const { choices, usage } = chunk;
    if (usage) this.count(usage);
    if (usage && (chunk as Fields).system_fingerprint === OLLAMA_FINGERPRINT)
      this.echo.inputTokens = usage.prompt_tokens;
    const { delta, finish_reason } = choices?.[0] ?? {};
    this.finish = finish_reason || this.finish;
    const { role, content, tool_calls, ...others } = delta ?? {};
    this.refusal += delta?.refusal ?? '';
    // Some services keep the connection open with empty chunks. OpenRouter sends its reasoning twice.
    const words = [content, tool_calls, Object.values(others).find(wordsIn)].map(wordsIn).join('');
    if (words) this.listener.onPart(words);

    const parts = content && (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
    for (const part of parts || []) this.addPart(part);
    for (const piece of tool_calls ?? []) this.addCall(piece);
    collect(this.echo.message, others);
  }

  end(): Draft | undefined {
    if (!this.finish) return undefined;
    const { calls, echo } = this;
    const text = withoutThinking(this.text, wordsIn(echo.message) !== '');
    if (this.parts.some(({ type }) => type !== 'text')) echo.message.content = this.parts;
    else if (text !== this.text) echo.message.content = this.text;
    const hasEcho = echo.inputTokens || Object.keys({ ...echo.message, ...echo.calls }).length > 0;
    const ending: Ending = this.refusal
      ? { stopReason: 'refusal', refusal: { explanation: this.refusal } }
      : endingOf(this.finish);
    return { text, calls, ...ending, echo: hasEcho ? echo : undefined };
  }

  private count(usage: OpenAI.CompletionUsage): void {
    const { prompt_tokens: input, prompt_tokens_details: cache, completion_tokens, total_tokens } = usage;
    // Gemini charges for its reasoning, and counts it only in the total.
    const hasHidden =
      [input, total_tokens].every(isCount) && input > 0 && total_tokens - input > completion_tokens;
    this.listener.onUsage({
      ...splitInput(input, cache?.cached_tokens, cache?.cache_write_tokens),
      output: hasHidden ? total_tokens - input : completion_tokens,
    });
  }

  private addPart(part: Fields): void {
    join(this.parts, [part]);
    if (part.type !== 'text' || typeof part.text !== 'string') return;
    this.text += part.text;
    this.listener.onText(part.text);
  }

  private addCall({ index, id, function: piece, ...others }: CallPiece): void {
    let call = this.callsByIndex.get(index);
    // Some servers give every call the same index, or none.
    if (!call || (id && id !== call.id && piece?.name)) {
      call = { id: id || `call_${randomUUID().slice(-12)}`, name: '', json: '' };
      this.callsByIndex.set(index, call);
      this.calls.push(call);
    }
    call.name ||= piece?.name ?? '';
    const json = piece?.arguments ?? '';
    call.json += typeof json === 'string' ? json : JSON.stringify(json);
    if (ECHOED.some((name) => name in others)) collect((this.echo.calls[call.id] ??= {}), others);
  }
}

/** Even an empty text is kept, because DeepSeek asks for the field. */
function collect(fields: Fields, delta: Fields): void {
  for (const name of ECHOED)
    if ((delta[name] ?? null) !== null) fields[name] = grown(fields[name], delta[name]);
}

function grown(earlier: unknown, later: unknown): unknown {
  if (typeof later === 'string') return typeof earlier === 'string' ? earlier + later : later;
  if (Array.isArray(later))
    return join(Array.isArray(earlier) ? (earlier as Fields[]) : [], later as Fields[]);
  return later;
}

/** Makes whole parts of streamed pieces. A signature covers the whole part, and ends it. */
function join(parts: Fields[], pieces: Fields[]): Fields[] {
  for (const piece of pieces) {
    const last = parts.at(-1);
    const goesOn =
      last &&
      last.type === piece.type &&
      last.index === piece.index &&
      !last.signature &&
      GROWING.some((name) => name in last || name in piece);
    if (!goesOn) parts.push({ ...piece });
    else
      for (const [name, value] of Object.entries(piece))
        if (value) last[name] = GROWING.includes(name) ? grown(last[name], value) : value;
  }
  return parts;
}

function wordsIn(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'object' || !value) return '';
  const { type, id, ...rest } = value as Fields;
  return Object.values(rest).map(wordsIn).join('');
}
