import { DeliveryError } from '../../../activities/notify/service';

const FIRST_MS = 250;
const LONGEST_MS = 30_000;

/** The pauses between attempts at a service. They grow until one succeeds. */
export class Pauses {
  private failures = 0;
  private until = 0;

  get remainingMs(): number {
    return Math.max(0, this.until - Date.now());
  }

  failed(error: unknown): void {
    const askedMs = (error instanceof DeliveryError && error.outlook.waitMs) || 0;
    this.until = Date.now() + Math.max(askedMs, Math.min(FIRST_MS * 2 ** this.failures++, LONGEST_MS));
  }

  reset(): void {
    this.failures = 0;
  }
}

/** Fit for a log. */
export function problemIn(error: unknown): string {
  if (!(error instanceof DeliveryError)) return String(error);
  return [error.message, error.outlook.detail].filter(Boolean).join(': ');
}
