import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Delivery } from './source';

const TOLERANCE_SECONDS = 5 * 60;
const PREFIX = 'whsec_';

/** GitHub's signature: the HMAC of the body alone. */
export function hasBodySignature({ headers, body }: Delivery, secret: string): boolean {
  const expected = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  return isSame(String(headers['x-hub-signature-256']), expected);
}

/** That of Standard Webhooks, which covers the delivery's id and time too. */
export function hasStandardSignature({ headers, body }: Delivery, secret: string): boolean {
  const { 'webhook-id': id, 'webhook-timestamp': time, 'webhook-signature': signatures } = headers;
  const isRecent =
    /^\d+$/.test(String(time)) && Math.abs(Date.now() / 1000 - Number(time)) <= TOLERANCE_SECONDS;
  if (!id || !isRecent) return false;
  // The standard's libraries decode the secret. A shell script can sign with it as it is.
  const decoded = secret.startsWith(PREFIX) ? Buffer.from(secret.slice(PREFIX.length), 'base64') : undefined;
  return [secret, ...(decoded?.length ? [decoded] : [])].some((key) => {
    const hmac = createHmac('sha256', key)
      .update(`${String(id)}.${String(time)}.`, 'latin1')
      .update(body);
    const expected = `v1,${hmac.digest('base64')}`;
    return String(signatures)
      .split(' ')
      .some((given) => isSame(given, expected));
  });
}

/** The time that this takes does not tell how much of a guess is right. */
function isSame(given: string, expected: string): boolean {
  const [left, right] = [Buffer.from(given), Buffer.from(expected)];
  return left.length === right.length && timingSafeEqual(left, right);
}
