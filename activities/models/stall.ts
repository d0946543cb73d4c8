import { type Completion, type Provider, type Reply, ServiceError } from './provider';

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class StallError extends ServiceError {
  constructor(
    message: string,
    /** The service had started on the reply, and may charge for it. */
    readonly hadBegun: boolean,
  ) {
    super('temporary', message);
  }
}

/** Breaks a request off when no part of its reply has come for `stallMs`. Pings and comments are no part of it. */
export async function completeUnlessStalled(
  provider: Provider,
  request: Omit<Completion, 'onProgress'>,
): Promise<Reply> {
  const stallMs = Math.min(Math.ceil(request.stallMs), LONGEST_TIMER_MS);
  const stall = new AbortController();
  const timer = setTimeout(() => stall.abort(), stallMs);
  let hasBegun = false;
  const onProgress = (): void => {
    hasBegun = true;
    timer.refresh();
  };
  const signal = AbortSignal.any([request.signal, stall.signal]);
  try {
    return await provider.complete({ ...request, stallMs, signal, onProgress });
  } catch (error) {
    if (!stall.signal.aborted || request.signal.aborted) throw error;
    const what = hasBegun ? 'nothing more of its reply' : 'no reply';
    throw new StallError(`${request.model} sent ${what} for ${stallMs / 1000} s (stallSeconds)`, hasBegun);
  } finally {
    clearTimeout(timer);
  }
}
