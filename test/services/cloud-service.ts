import { createHash, createHmac } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import type { ModelService } from '../support/model-service';
import { listening } from './loopback';

export const AWS_KEYS = { id: 'AKIAMADEUPFORTESTS', secret: 'made-up-aws-secret-key' };
export const ROLE_KEYS = {
  id: 'ASIAMADEUPFORTESTS',
  secret: 'made-up-role-secret',
  token: 'made-up-session',
};
export const TOKEN = 'made-up-cloud-token';

/** Keeps the clouds' libraries from the metadata addresses, which they try by default. */
export const NO_METADATA = { AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' };

const BEDROCK = /^\/bedrock\/model\/([^/]+)\/invoke(-with-response-stream)?$/;
const VERTEX =
  /^\/vertex\/v1\/projects\/shop\/locations\/[\w-]+\/publishers\/anthropic\/models\/([^/:]+):(streamRaw|raw)Predict$/;

type Body = {
  model?: string;
  anthropic_version?: string;
  tools?: { type?: string }[];
  [field: string]: unknown;
};

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

function check(holds: unknown, status: number, message: string): asserts holds {
  if (!holds) throw new Refusal(status, message);
}

/**
 * Bedrock, Vertex AI, Foundry and their token services, on loopback. Each checks its login and its own rules, and
 * hands the request to the stand-in for the Messages API.
 */
export async function startCloudService(model: ModelService) {
  const { url, port, close } = await listening(
    createServer((incoming, response) => void serve(incoming, response)),
  );
  const service = {
    url,
    port,
    close,
    /** The paths of all requests, refused ones too. */
    paths: [] as string[],
    /** What Google's services issue and take. */
    googleToken: TOKEN,
    /** The exception with which Bedrock ends a stream. */
    exception: undefined as string | undefined,
  };

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const raw = await text(incoming);
    const path = incoming.url!.split('?')[0];
    const cloud = path.split('/')[1];
    const json = (status: number, body: unknown) =>
      response
        .writeHead(status, { 'content-type': 'application/json', 'metadata-flavor': 'Google' })
        .end(JSON.stringify(body));
    service.paths.push(decodeURIComponent(path));
    try {
      if (cloud === 'sts') return assumeRole(incoming, raw, response);
      if (cloud === 'token' || path.endsWith('/service-accounts/default/token')) {
        check(raw.includes('made-up-identity') || incoming.headers['metadata-flavor'], 400, 'invalid_grant');
        return json(200, { access_token: service.googleToken, expires_in: 3600, token_type: 'Bearer' });
      }
      const accept = { bedrock, vertex, foundry }[cloud];
      check(accept && incoming.method === 'POST', 404, 'Not found');
      const reply = await fetch(`${model.url}/v1/messages`, {
        method: 'POST',
        headers: { 'x-api-key': model.key, 'anthropic-beta': 'passed-on' },
        body: JSON.stringify(accept(incoming, path, raw)),
      });
      const answer = await reply.text();
      if (!reply.ok) throw new Refusal(reply.status, JSON.parse(answer).error.message);
      if (cloud !== 'bedrock' || !path.endsWith('stream'))
        return response.writeHead(200, { 'content-type': reply.headers.get('content-type')! }).end(answer);
      response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' });
      response.end(eventStream(answer, service.exception));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { status, message } = error;
      if (cloud === 'bedrock')
        json(status, {
          message: message.replace(/prompt is too long.*/, 'Input is too long for requested model.'),
        });
      else if (cloud === 'vertex') json(status, [{ error: { code: status, message } }]);
      else json(status, { error: { code: String(status), message } });
    }
  }

  function bedrock(incoming: IncomingMessage, path: string, raw: string): Body {
    const isKnown =
      incoming.headers.authorization === `Bearer ${TOKEN}` || isSigned(incoming, raw, 'bedrock');
    check(isKnown, 403, 'The request signature we calculated does not match the signature you provided.');
    const [, id = '', stream] = BEDROCK.exec(path) ?? [];
    const [, name] =
      /(?:^|\/)(?:us|us-gov|eu|apac|global)\.anthropic\.(claude-.+)$/.exec(decodeURIComponent(id)) ?? [];
    check(name, 400, 'The provided model identifier is invalid.');
    return { ...ownRules(raw, /^web_/), model: name, stream: !!stream };
  }

  function vertex({ headers }: IncomingMessage, path: string, raw: string): Body {
    const given = `${headers.authorization}`;
    check(given === `Bearer ${service.googleToken}`, 401, `Request had invalid credentials: ${given}`);
    const [, name] = VERTEX.exec(path) ?? [];
    check(name, 404, 'Publisher Model was not found or your project does not have access to it.');
    const body = ownRules(raw, /^web_(?!search_20250305)/);
    const tools = body.tools?.map((tool) =>
      tool.type === 'web_search_20250305' ? { ...tool, type: 'web_search_20260318' } : tool,
    );
    return { ...body, tools, model: name };
  }

  function foundry({ headers }: IncomingMessage, path: string, raw: string): Body {
    const isKnown = headers['x-api-key']
      ? headers['x-api-key'] === TOKEN
      : headers.authorization === `Bearer ${TOKEN}`;
    check(isKnown, 401, 'Access denied due to invalid subscription key or wrong API endpoint.');
    check(path === '/foundry/anthropic/v1/messages', 404, 'Resource not found');
    const body = JSON.parse(raw) as Body;
    // A deployment has whatever name its owner gave it.
    return { ...body, model: body.model?.replace(/^our-deployment$/, 'claude-sonnet-5-6') };
  }

  return service;
}

/** What Bedrock and Vertex AI have in common. */
function ownRules(raw: string, lacking: RegExp): Body {
  const { anthropic_version, anthropic_beta, ...body } = JSON.parse(raw) as Body;
  check(anthropic_version, 400, 'anthropic_version: Field required');
  for (const field of ['model', 'cache_control'])
    check(!(field in body), 400, `${field}: Extra inputs are not permitted`);
  for (const { type = '' } of body.tools ?? [])
    check(!lacking.test(type), 400, `tools: Input tag '${type}' does not match any of the expected tags`);
  return body;
}

function assumeRole(incoming: IncomingMessage, raw: string, response: ServerResponse) {
  check(isSigned(incoming, raw, 'sts'), 403, 'SignatureDoesNotMatch');
  const fields = {
    AccessKeyId: ROLE_KEYS.id,
    SecretAccessKey: ROLE_KEYS.secret,
    SessionToken: ROLE_KEYS.token,
    Expiration: new Date(Date.now() + 3600_000).toISOString(),
  };
  const element = (name: string, content: string) => `<${name}>${content}</${name}>`;
  const credentials = Object.entries(fields).map(([name, value]) => element(name, value));
  response.end(
    element('AssumeRoleResponse', element('AssumeRoleResult', element('Credentials', credentials.join('')))),
  );
}

/** AWS Signature Version 4, for the region eu-west-1. */
function isSigned({ method, url = '', headers }: IncomingMessage, raw: string, service: string): boolean {
  const [, id, scope = '', names = '', signature] =
    /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(
      headers.authorization ?? '',
    ) ?? [];
  const isRole = id === ROLE_KEYS.id && headers['x-amz-security-token'] === ROLE_KEYS.token;
  const secret = isRole ? ROLE_KEYS.secret : id === AWS_KEYS.id && AWS_KEYS.secret;
  if (!secret || !scope.endsWith(`/eu-west-1/${service}/aws4_request`)) return false;
  const hash = (data: string) => createHash('sha256').update(data).digest('hex');
  const sign = (key: Buffer, data: string) => createHmac('sha256', key).update(data).digest();
  const [path, query = ''] = url.split('?');
  const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonicalPath = path.split('/').map(encodeURIComponent).join('/');
  const canonical = [method, canonicalPath, query, signed.join(''), names, hash(raw)].join('\n');
  const key = scope.split('/').reduce(sign, Buffer.from(`AWS4${secret}`));
  const expected = sign(key, ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, hash(canonical)].join('\n'));
  return expected.toString('hex') === signature;
}

/** Server-sent events, in AWS's binary framing. */
function eventStream(sent: string, exception?: string): Buffer {
  const chunks = [...sent.matchAll(/^data: (.*)$/gm)].map(([, data]) =>
    frame(
      { ':message-type': 'event', ':event-type': 'chunk' },
      { bytes: Buffer.from(data).toString('base64') },
    ),
  );
  if (!exception) return Buffer.concat(chunks);
  const failure = frame(
    { ':message-type': 'exception', ':exception-type': exception },
    { message: 'Not now.' },
  );
  return Buffer.concat([chunks[0], failure]);
}

function frame(headers: Record<string, string>, payload: object): Buffer {
  const STRING = 7;
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const withChecksum = (...parts: Buffer[]) => Buffer.concat([...parts, word(crc32(Buffer.concat(parts)))]);
  const head = Buffer.concat(
    Object.entries({ ...headers, ':content-type': 'application/json' }).flatMap(([name, value]) => [
      ...[Buffer.of(name.length), Buffer.from(name)],
      ...[Buffer.of(STRING, 0, value.length), Buffer.from(value)],
    ]),
  );
  const body = Buffer.from(JSON.stringify(payload));
  return withChecksum(withChecksum(word(16 + head.length + body.length), word(head.length)), head, body);
}
