import { inMegabytes, MAX_FILE_BYTES } from '../../dsl';
import { TenutoError } from '../../project/errors';
import { fetchFor } from '../../project/network';
import type { Variables } from '../../project/variables';

const TIMEOUT_MS = 30_000;
const CREDENTIAL = /token|key|secret|sig|auth|pass/i;

/** A URL as it may be shown and committed. The link to a private file has its token in the query. */
export function shownUrl(url: URL): string {
  const shown = new URL(url);
  shown.username = shown.password = '';
  for (const name of url.searchParams.keys()) if (CREDENTIAL.test(name)) shown.searchParams.delete(name);
  return shown.href;
}

/** A text file, exactly as it is served. `what` names it in messages. */
export async function download(url: URL, what: string, variables: Variables): Promise<string> {
  const refusal = (why: string): TenutoError =>
    new TenutoError(`cannot get ${what} from ${shownUrl(url)}: ${why}`);
  if (!/^https?:$/.test(url.protocol)) throw refusal('only http and https are supported');
  if (url.username || url.password) throw refusal('a URL with a user or a password is not supported');
  const text = await fetchText(url, variables).catch((error: NodeJS.ErrnoException) => {
    throw refusal(reasonOf(error));
  });
  if (/^\s*<(!doctype|html)/i.test(text)) throw refusal('that is a web page. Use the link to the raw file');
  return text;
}

async function fetchText(url: URL, variables: Variables): Promise<string> {
  const { ok, status, body } = await fetchFor(variables)(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!ok) {
    await body?.cancel();
    throw new Error(status === 404 ? 'there is no such file (HTTP 404)' : `HTTP ${status}`);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${inMegabytes(MAX_FILE_BYTES)}`);
    chunks.push(chunk);
  }
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(Buffer.concat(chunks));
}

function reasonOf({ name, code, message, cause }: NodeJS.ErrnoException): string {
  if (name === 'TimeoutError') return `it took more than ${TIMEOUT_MS / 1000} seconds`;
  if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return 'it is not UTF-8 text';
  const network = cause as NodeJS.ErrnoException | undefined;
  return network?.message || (network?.code ?? message);
}
