import { randomUUID } from 'node:crypto';
import type Anthropic from '@anthropic-ai/sdk';
import type OpenAI from 'openai';
import { type Reply, ServiceError } from './provider';

interface Call {
  id: string;
  name: string;
  json: string;
}

/** A streamed reply, put together. The SDK's helper insists on fields that compatible servers leave out. */
export class ChatReply {
  private text = '';
  private refused = false;
  private finish?: string;
  private readonly calls: Call[] = [];
  private readonly callsByIndex = new Map<number, Call>();

  constructor(private readonly onText: (text: string) => void) {}

  add({ choices }: Partial<OpenAI.ChatCompletionChunk>): void {
    const { delta, finish_reason } = choices?.[0] ?? {};
    this.finish = finish_reason ?? this.finish;
    if (delta?.refusal) this.refused = true;
    if (delta?.content) {
      this.text += delta.content;
      this.onText(delta.content);
    }
    for (const { index, id, function: piece } of delta?.tool_calls ?? []) {
      let call = this.callsByIndex.get(index);
      // Some servers give every call the same index, or none.
      if (!call || (id && id !== call.id && piece?.name)) {
        call = { id: id || `call_${randomUUID().slice(-12)}`, name: '', json: '' };
        this.callsByIndex.set(index, call);
        this.calls.push(call);
      }
      call.name ||= piece?.name ?? '';
      call.json += piece?.arguments ?? '';
    }
  }

  end(): Reply {
    if (!this.finish) throw new ServiceError('temporary', 'the reply ended early');
    const calls = this.calls.map(({ id, name, json }) => ({
      type: 'tool_use' as const,
      id,
      name,
      input: objectIn(json),
    }));
    return {
      content: [{ type: 'text', text: this.text }, ...calls],
      stopReason: this.stopReason(calls),
    };
  }

  private stopReason(calls: Anthropic.ToolUseBlockParam[]): Anthropic.StopReason {
    if (this.refused || this.finish === 'content_filter') return 'refusal';
    // A call whose arguments are not whole must not run, whatever the service says.
    if (this.finish === 'length' || calls.some(({ input }) => !input)) return 'max_tokens';
    return calls.length > 0 ? 'tool_use' : 'end_turn';
  }
}

function objectIn(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(json.trim() || '{}');
    return typeof value === 'object' && value && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
