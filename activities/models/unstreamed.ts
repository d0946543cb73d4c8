import { z } from 'zod';
import { ServiceError } from './provider';

const wholeReply = z.union([
  z.object({ type: z.literal('message') }),
  z.object({ object: z.enum(['chat.completion', 'response']), error: z.null().optional() }),
]);

const EVENT_START = /^\s*(data|event|id|retry)?:/;

/** For a success that should be a stream. Gives the body if it is an error in JSON, and throws if no retry would help. */
export async function errorInPlaceOfStream(response: Response, url: string): Promise<object | undefined> {
  const { origin } = new URL(url);
  const type = response.headers.get('content-type') ?? '';
  if (!/^(text\/html|application\/json)/.test(type)) return undefined;
  let body: object;
  try {
    const text = await textUnlessEvents(response.clone());
    if (text === undefined) return undefined;
    body = JSON.parse(text) as object;
  } catch {
    throw type.startsWith('text/html')
      ? new ServiceError('fatal', `${origin} sent a web page. Check the service's URL`)
      : new ServiceError('temporary', `${origin} sent neither a stream nor whole JSON`);
  }
  // Each retry would be paid for, and no budget would count it.
  if (wholeReply.safeParse(body).success)
    throw new ServiceError('fatal', `${origin} does not stream its replies, and Tenuto needs that`);
  return body;
}

/** Some servers give their stream the wrong type. */
async function textUnlessEvents({ body }: Response): Promise<string | undefined> {
  let text = '';
  for await (const piece of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += piece;
    if (EVENT_START.test(text)) return undefined;
  }
  return text;
}
