import { estimatePages } from '../media/pdf-pages';

export const CHARS_PER_TOKEN = 4;
/** The service scales a large image down to about this. */
const IMAGE_TOKENS = 2500;
/** The service reads each page as text and as an image. */
const PDF_PAGE_TOKENS = 3000;

export interface Tokens {
  /** Neither read from the cache nor written to it. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  webSearches?: number;
}

/** Counts as a service or a program gave them. Any may be missing, or not be a count at all. */
export type Reported = { [Name in keyof Tokens]?: unknown };

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

/** The `usage` of the Messages API. */
export interface MessageUsage {
  input_tokens?: unknown;
  output_tokens?: unknown;
  cache_read_input_tokens?: unknown;
  cache_creation_input_tokens?: unknown;
  server_tool_use?: { web_search_requests?: unknown } | null;
}

export function countsIn(usage: MessageUsage | null | undefined): Reported {
  return {
    input: usage?.input_tokens,
    cacheRead: usage?.cache_read_input_tokens,
    cacheWrite: usage?.cache_creation_input_tokens,
    output: usage?.output_tokens,
    webSearches: usage?.server_tool_use?.web_search_requests,
  };
}

/** For a service whose count of input includes what it read from its cache, and wrote to it. */
export function splitInput(input: unknown, cached: unknown, written?: unknown): Reported {
  if (!isCount(input) || input === 0) return {};
  const cacheRead = isCount(cached) ? Math.min(cached, input) : 0;
  if (!isCount(written)) return { input: input - cacheRead, cacheRead };
  const cacheWrite = Math.min(written, input - cacheRead);
  return { input: input - cacheRead - cacheWrite, cacheRead, cacheWrite };
}

/** Later counts of a reply replace earlier ones. */
export function latest(earlier: Reported | undefined, later: Reported): Reported {
  const given = Object.entries(later).filter(([, count]) => count !== undefined && count !== null);
  return { ...earlier, ...Object.fromEntries(given) };
}

/** The sum, or nothing if a part is no count. */
export function sumOf(...parts: unknown[]): number | undefined {
  return parts.every(isCount) ? parts.reduce((sum, part) => sum + part, 0) : undefined;
}

/** Whether a report can be taken as it is. No request reads nothing and writes nothing. */
export function isSound(reported: Reported): boolean {
  return hasSoundInput(reported) && isCount(reported.output);
}

function hasSoundInput({ input, cacheRead, cacheWrite, output }: Reported): boolean {
  const inputs = [input, cacheRead ?? 0, cacheWrite ?? 0];
  return inputs.every(isCount) && [...inputs, output].some((count) => isCount(count) && count > 0);
}

/** The report, with the estimate in place of whatever is missing or malformed. */
export function mended(
  reported: Reported,
  estimate: Pick<Tokens, 'input' | 'output' | 'webSearches'>,
): Tokens {
  const count = (name: keyof Tokens): number => (isCount(reported[name]) ? reported[name] : 0);
  const [cacheRead, cacheWrite] = [count('cacheRead'), count('cacheWrite')];
  const leastInput = hasSoundInput(reported) ? 0 : estimate.input - cacheRead - cacheWrite;
  return {
    input: Math.max(count('input'), leastInput),
    cacheRead,
    cacheWrite,
    output: count('output') || estimate.output,
    webSearches: count('webSearches') || estimate.webSearches,
  };
}

/** An estimate, for parts of a conversation. */
export function tokensIn(data: unknown): number {
  let attached = 0;
  const text = JSON.stringify(data, (key, value: { type?: string; media_type?: string; data?: string }) => {
    if (key !== 'source' || value?.type !== 'base64') return value;
    attached += value.media_type?.startsWith('image/')
      ? IMAGE_TOKENS
      : estimatePages(Buffer.from(value.data ?? '', 'base64')) * PDF_PAGE_TOKENS;
    return undefined;
  });
  return Math.ceil(Buffer.byteLength(text) / CHARS_PER_TOKEN + attached);
}
