import type Anthropic from '@anthropic-ai/sdk';
import { isServerToolBlock } from './answer';
import { CHARS_PER_TOKEN, latest, mended, type Reported, type Tokens, tokensIn } from './tokens';

/** How much of a reply may go unrecorded. */
const CHARS_BETWEEN_READINGS = 4000;

/** Follows one request as its reply comes in, so that it can be counted however it ends. */
export class Meter {
  /** The service has answered with a success. It may still refuse in the stream. */
  isAccepted = false;
  /** The service has started on the reply, and may charge for it. */
  hasBegun = false;
  private reported: Reported = {};
  private chars = 0;
  private webSearches = 0;
  private leastOutput = 0;
  private openingInput?: number;

  constructor(
    private readonly estimatedInput: number,
    private readonly onReading: () => void,
  ) {}

  report(counts: Reported): void {
    this.reported = latest(this.reported, counts);
  }

  /** A part of the reply: text, thinking or a tool's arguments. */
  heard(part: object): void {
    const readings = (): number => Math.floor(this.chars / CHARS_BETWEEN_READINGS);
    const before = readings();
    this.hasBegun = true;
    this.chars += charsIn(part);
    if (readings() > before) this.onReading();
  }

  /** The counts so far are of one reading of the request. The service reads it again after each of its own tools. */
  opened(): void {
    this.openingInput = inputOf(this.tokens());
  }

  /** The size of the conversation with this reply in it, which is less than what is paid for if there were several readings. */
  conversationTokens(content: Anthropic.ContentBlockParam[]): number {
    const tokens = this.tokens();
    const paid = inputOf(tokens);
    const fetched = content.filter(isServerToolBlock);
    if (this.openingInput === undefined || fetched.length === 0) return paid + tokens.output;
    return Math.min(paid, this.openingInput + tokensIn(fetched)) + tokens.output;
  }

  searched(): void {
    this.webSearches++;
  }

  /** The reply used all of its `max_tokens`, though thinking may hide most of them. */
  filled(maxTokens: number): void {
    this.leastOutput = maxTokens;
  }

  tokens(): Tokens {
    const output = Math.max(this.leastOutput, Math.ceil(this.chars / CHARS_PER_TOKEN));
    return mended(this.reported, { input: this.estimatedInput, output, webSearches: this.webSearches });
  }
}

function inputOf({ input, cacheRead, cacheWrite }: Tokens): number {
  return input + cacheRead + cacheWrite;
}

function charsIn(value: unknown): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  if (typeof value !== 'object' || !value) return 0;
  return Object.entries(value).reduce((sum, [key, part]) => sum + (key === 'type' ? 0 : charsIn(part)), 0);
}
