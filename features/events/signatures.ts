import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Delivery } from './source';

/** GitHub's signature: the HMAC of the body alone. */
export function hasBodySignature({ headers, body }: Delivery, secret: string): boolean {
  const expected = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  return isSame(String(headers['x-hub-signature-256']), expected);
}

/** The time that this takes does not tell how much of a guess is right. */
function isSame(given: string, expected: string): boolean {
  const [left, right] = [Buffer.from(given), Buffer.from(expected)];
  return left.length === right.length && timingSafeEqual(left, right);
}
