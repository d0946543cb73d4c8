import { APIError } from 'openai';
import type { Responses } from 'openai/resources/responses/responses';
import { endingOf } from '../endings';
import { splitInput } from '../tokens';
import type { Draft, Listener, Reader } from './api';
import { withoutThinking } from './think-tags';

type Item = Responses.ResponseOutputItem;

export class ResponsesReader implements Reader<Responses.ResponseStreamEvent> {
  private readonly streamed: Item[] = [];
  private response?: Partial<Responses.Response>;

  constructor(private readonly listener: Listener) {}

  add(event: Responses.ResponseStreamEvent): void {
    if ('delta' in event && event.delta) this.listener.onPart(event.delta);
    if (event.type === 'error') throw new APIError(undefined, event, undefined, undefined);
    if (event.type === 'response.output_text.delta') this.listener.onText(event.delta);
    // Reasoning is hidden, so its items are the only sign that the model is at work.
    if (event.type === 'response.output_item.added') this.listener.onPart('');
    if (event.type === 'response.output_item.done') this.streamed.push(event.item);
    if (!('response' in event) || !/^response\.(completed|incomplete|failed)$/.test(event.type)) return;

    const { usage, error } = (this.response = event.response);
    const cache = usage?.input_tokens_details;
    this.listener.onUsage({
      ...splitInput(usage?.input_tokens, cache?.cached_tokens, cache?.cache_write_tokens),
      output: usage?.output_tokens,
    });
    if (event.type === 'response.failed')
      throw new APIError(undefined, error ?? undefined, 'the response failed', undefined);
  }

  end(): Draft | undefined {
    if (!this.response) return undefined;
    // Some gateways do not repeat the items at the end.
    const items = this.response.output?.length ? this.response.output : this.streamed;
    const messages = items.filter((item) => item.type === 'message');
    const answers = messages.filter(({ phase }) => phase !== 'commentary');
    const isRefused = messages.some(({ content }) => content.some(({ type }) => type === 'refusal'));
    const words = (answers.length > 0 ? answers : messages).map(wordsIn).join('\n\n');
    const isParsed = items.some(({ type }) => type === 'reasoning');
    return {
      text: withoutThinking(words, isParsed),
      calls: items
        .filter((item) => item.type === 'function_call')
        .map(({ call_id, name = '', arguments: json = '' }) => ({ id: call_id, name, json })),
      ...(isRefused
        ? { stopReason: 'refusal', refusal: { explanation: words } }
        : endingOf(reasonOf(this.response))),
      echo: echoOf(items),
    };
  }
}

function wordsIn({ content }: Responses.ResponseOutputMessage): string {
  return content.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join('');
}

function reasonOf({ status, incomplete_details }: Partial<Responses.Response>): string {
  // The event has said that the response is over, and some gateways leave its status as it was.
  return incomplete_details?.reason || (status && status !== 'in_progress' ? status : 'completed');
}

/** The service refuses reasoning that nothing follows, and reasoning that it would have to look up by its id. */
function echoOf(items: Item[]): Item[] | undefined {
  const echo = items.slice(0, items.findLastIndex(({ type }) => type !== 'reasoning') + 1);
  const isWhole = echo.every(
    (item) => item.type !== 'reasoning' || item.encrypted_content || item.content?.length,
  );
  return isWhole ? echo : undefined;
}
