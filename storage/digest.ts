import { createHash } from 'node:crypto';

/** SHA-256 in hexadecimal, or the start of that. */
export function digest(content: string | Uint8Array, length?: number): string {
  return createHash('sha256').update(content).digest('hex').slice(0, length);
}
