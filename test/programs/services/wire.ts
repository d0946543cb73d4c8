import type { Fault as PlainFault } from '../../support/model-service/errors';

/** `fields` go into the error's body. */
export type Fault = PlainFault & { fields?: object };

/** A request to any vendor's model, as far as the tests care. */
export interface Ask {
  model: string;
  /** The whole request. */
  text: string;
  tools: string[];
  /** The results of all the tool calls in the conversation. */
  results: string[];
  /** Whether the program has hung up. */
  isBrokenOff?(): boolean;
}

export interface Answer {
  text?: string;
  call?: { name: string; input: object };
  error?: Fault;
}

/** What every reply claims to have used. `input` includes `cached`. */
export const TOKENS = { input: 1000, cached: 400, output: 50 };

/** One vendor's wire format. */
export interface Wire {
  path: RegExp;
  read(body, url: string): Omit<Ask, 'text'>;
  /** The server-sent events of a reply. */
  events(answer: Answer, model: string): (object | string)[];
  error(fault: Fault): object;
}
