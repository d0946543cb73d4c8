import { temporal } from '@temporalio/proto';
import type { Upstream } from './relay';

const { v1 } = temporal.api.workflowservice;

export const SERVICE_PATH = '/temporal.api.workflowservice.v1.WorkflowService/';
const NOT_FOUND = '5';

type Types = typeof v1;
type Message<Name> = Name extends keyof Types
  ? Types[Name] extends { prototype: infer Type }
    ? Type
    : never
  : never;

/** A method of Temporal's `WorkflowService`. */
export type Method = keyof Types extends infer Name
  ? Name extends `${infer Stem}Request`
    ? Stem
    : never
  : never;
export type Request<M extends Method> = Message<`${M}Request`>;
export type Response<M extends Method> = Message<`${M}Response`>;

interface Coder<T> {
  encode(message: Partial<T>): { finish(): Uint8Array };
  decode(bytes: Uint8Array): T;
}

export function codersOf<M extends Method>(method: M): [Coder<Request<M>>, Coder<Response<M>>] {
  const types = v1 as unknown as Record<string, unknown>;
  return [types[`${method}Request`] as Coder<Request<M>>, types[`${method}Response`] as Coder<Response<M>>];
}

/** For the calls that the guard itself makes. */
export class Service {
  constructor(private readonly upstream: Upstream) {}

  /** Undefined if what it is about does not exist, or has closed. */
  async call<M extends Method>(method: M, request: Partial<Request<M>>): Promise<Response<M> | undefined> {
    const [requests, responses] = codersOf(method);
    const headers = { ':path': SERVICE_PATH + method, 'grpc-timeout': '20S' };
    const { message, trailers } = await this.upstream.call(headers, requests.encode(request).finish());
    if (!message && trailers['grpc-status'] !== NOT_FOUND)
      throw new Error(`${method}: ${String(trailers['grpc-message'])}`);
    return message && responses.decode(message);
  }
}
