import { APIError, type OpenAI } from 'openai';
import { z } from 'zod';
import { type Completion, ServiceError } from '../provider';
import { RunawayWatch } from '../runaway';
import type { Api, Draft } from './api';
import { errorBody } from './errors';

const wholeReply = z.object({ object: z.enum(['chat.completion', 'response']), error: z.null().optional() });

/** Sends one request, and reads its reply as it comes in. */
export async function stream(
  client: OpenAI,
  api: Api,
  body: object,
  { meter, onText, onProgress, stallMs, signal }: Completion,
): Promise<Draft | 'stuck'> {
  const { data: events, response } = await api
    .send(client, body, { signal, timeout: stallMs })
    .withResponse();
  const { origin } = new URL(client.baseURL);
  const type = response.headers.get('content-type');
  if (type?.startsWith('text/html')) {
    events.controller.abort();
    throw new ServiceError('fatal', `${origin} sent a web page. Check the endpoint's URL`);
  }
  if (type?.startsWith('application/json') && response.headers.has('content-length')) {
    const whole: unknown = await response.json();
    // Each retry would be paid for, and no budget would count it.
    if (wholeReply.safeParse(whole).success)
      throw new ServiceError('fatal', `${origin} does not stream its replies, and Tenuto needs that`);
    const { error } = errorBody(whole);
    throw new APIError(undefined, error as object, undefined, response.headers);
  }

  meter.isAccepted = true;
  const watch = new RunawayWatch();
  const reader = api.reader({
    onText,
    onUsage: (counts) => meter.report(counts),
    onPart(text) {
      onProgress();
      meter.heard({ text });
      watch.add(text);
    },
  });
  for await (const event of events) {
    reader.add(event);
    if (watch.isStuck) return 'stuck';
  }
  const draft = reader.end();
  if (!draft) throw new ServiceError('temporary', 'the reply ended early');
  return draft;
}
