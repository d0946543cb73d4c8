import { APIError, type OpenAI } from 'openai';
import { type Completion, ServiceError } from '../provider';
import { RunawayWatch } from '../runaway';
import { errorInPlaceOfStream } from '../unstreamed';
import type { Api, Draft } from './api';
import { errorBody } from './errors';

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
  const failure = await errorInPlaceOfStream(response, client.baseURL);
  if (failure) throw new APIError(undefined, errorBody(failure).error as object, undefined, response.headers);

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
