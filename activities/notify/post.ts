import { fetchFor, NetworkError } from '../../project/network';
import type { Variables } from '../../project/variables';
import { oneLine } from '../../protocol/text';
import { DeliveryError } from './service';

const TIMEOUT_MS = 15_000;

export async function post(variables: Variables, url: string | URL, body: unknown): Promise<void> {
  const response = await fetchFor(variables)(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    // Following one would turn the POST into a GET, and look like success.
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error: Error) => {
    throw unanswered(error);
  });
  const { ok, status, headers } = response;
  const reply = await response.text().catch(() => '');
  if (ok) return;
  throw new DeliveryError(`HTTP ${status}`, {
    passing: status === 408 || status === 429 || status >= 500,
    waitMs: Number(headers.get('retry-after')) * 1000 || undefined,
    detail: oneLine(reply, 300),
  });
}

/** For what `fetch` throws. */
export function unanswered(error: Error): DeliveryError {
  const { code = error.name, message = error.message } = (error.cause ?? {}) as NodeJS.ErrnoException;
  return new DeliveryError(`no answer (${code})`, {
    passing: !NetworkError.behind(error)?.isLasting,
    detail: message,
  });
}
