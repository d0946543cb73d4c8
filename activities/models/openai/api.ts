import type Anthropic from '@anthropic-ai/sdk';
import type OpenAI from 'openai';
import type { APIPromise } from 'openai';
import type { Stream } from 'openai/streaming';
import type { Completion, Ending } from '../provider';
import type { Reported } from '../tokens';

/** One of OpenAI's two protocols: chat completions, or the Responses API. */
export interface Api<Body = object, Event = object> {
  bodyOf(request: Completion, wording: Wording): Body;
  send(client: OpenAI, body: Body, options: OpenAI.RequestOptions): APIPromise<Stream<Event>>;
  reader(listener: Listener): Reader<Event>;
}

/** What a request can do without. */
export type Extra =
  'include' | 'echo' | 'schema' | 'effort' | 'usage' | 'userAfterTool' | 'maxTokens' | 'limit';

/** How to put a request to one service. */
export interface Wording {
  has: (extra: Extra) => boolean;
  /** What this service wants back of an earlier reply, if the reply was its own. */
  echoIn: (content: Anthropic.ContentBlockParam[]) => unknown;
}

export interface Listener {
  /** Each part of the reply: text, reasoning or a call's arguments. It is empty for what the service hides. */
  onPart: (text: string) => void;
  onText: (text: string) => void;
  onUsage: (counts: Reported) => void;
}

/** Puts a streamed reply together. The SDK's helpers insist on fields that compatible servers leave out. */
export interface Reader<Event> {
  add(event: Event): void;
  /** Nothing if the stream did not come to its end. */
  end(): Draft | undefined;
}

/** A reply as the service sent it. */
export interface Draft extends Ending {
  text: string;
  calls: { id: string; name: string; json: string }[];
  /** Goes back to the service in later requests. */
  echo?: object;
}
