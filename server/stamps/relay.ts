import {
  type ClientHttp2Session,
  connect,
  createServer,
  type Http2Server,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from 'node:http2';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';

const UNAVAILABLE = '14';
/** Before each message are a byte that says whether it is compressed, and its length. */
const PREFIX_BYTES = 5;
/** Node's default of 10 MB would refuse a few large calls at once. */
const LIMITS = { maxSessionMemory: 1000 };

export interface Reply {
  /** Absent if the call failed. */
  message?: Uint8Array;
  trailers: IncomingHttpHeaders;
}

export type Send = (message: Uint8Array) => Promise<Reply>;

/** Makes gRPC calls of one message each way, as all of Temporal's are. */
export class Upstream {
  private session?: ClientHttp2Session;

  constructor(private readonly url: string) {}

  call(given: IncomingHttpHeaders, message: Uint8Array, signal?: AbortSignal): Promise<Reply> {
    // The server ends each connection after some minutes.
    if (!this.session || this.session.closed || this.session.destroyed)
      this.session = connect(this.url, LIMITS).on('error', () => undefined);
    const { 'grpc-encoding': encoding, 'grpc-accept-encoding': accepted, ...headers } = given;
    const grpc = { ':method': 'POST', 'content-type': 'application/grpc', te: 'trailers' };
    const stream = this.session.request({ ...headers, ...grpc }, { signal }).end(framed(message));
    const chunks: Buffer[] = [];
    let trailers: IncomingHttpHeaders = {};
    return new Promise((resolve, reject) =>
      stream
        // A failure has its status here.
        .on('response', ({ ':status': status, ...rest }) => (trailers = rest))
        .on('trailers', (last: IncomingHttpHeaders) => (trailers = last))
        .on('data', (chunk: Buffer) => chunks.push(chunk))
        .on('error', reject)
        .on('close', () => {
          const status = trailers['grpc-status'];
          if (status === undefined) return reject(new Error('the server broke off the call'));
          resolve({
            trailers,
            message: status === '0' ? Buffer.concat(chunks).subarray(PREFIX_BYTES) : undefined,
          });
        }),
    );
  }
}

/** A gRPC server that leaves each call to `handle`, which may pass it on. */
export function grpcRelay(
  upstream: Upstream,
  handle: (path: string, message: Uint8Array, send: Send) => Promise<Reply>,
): Http2Server {
  return createServer(LIMITS).on('stream', (stream, headers) => {
    const abandoned = new AbortController();
    const send: Send = (message) => upstream.call(headers, message, abandoned.signal);
    const chunks: Buffer[] = [];
    stream
      .on('error', () => undefined)
      .on('close', () => stream.headersSent || abandoned.abort())
      .on('data', (chunk: Buffer) => chunks.push(chunk))
      .on('end', () => {
        void unframed(Buffer.concat(chunks))
          .then((message) => handle(headers[':path'] ?? '', message, send))
          .catch(({ message }: Error) => ({
            trailers: { 'grpc-status': UNAVAILABLE, 'grpc-message': encodeURIComponent(message) },
          }))
          .then((reply) => respond(stream, reply));
      });
  });
}

function respond(stream: ServerHttp2Stream, { message, trailers }: Reply): void {
  if (stream.closed || stream.destroyed) return;
  const headers = { ':status': 200, 'content-type': 'application/grpc' };
  if (!message) return stream.respond({ ...trailers, ...headers }, { endStream: true });
  stream.respond(headers, { waitForTrailers: true });
  stream.once('wantTrailers', () => stream.sendTrailers(trailers)).end(framed(message));
}

function framed(message: Uint8Array): Buffer {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

async function unframed(frame: Buffer): Promise<Uint8Array> {
  const message = frame.subarray(PREFIX_BYTES);
  if (frame.length < PREFIX_BYTES || frame.readUInt32BE(1) !== message.length)
    throw new Error('the request was cut short');
  return frame[0] ? promisify(gunzip)(message) : message;
}
