import { addUsage, NO_USAGE, type Usage } from '../../protocol/usage';
import { CHARS_PER_TOKEN, isSound, mended, type Reported, type Tokens } from '../models/tokens';

/** A program's own instructions and tools, and a task. */
const OPENING_TOKENS = 10_000;
/** One reply may make several calls in a row, and each then looks like a reply of its own. */
const CALLS_IN_A_REPLY = 8;

/** What one invocation of a program has used. What the program does not report soundly is estimated. */
export class Spending {
  /** Of the whole session, from a program that reports that. */
  total?: Usage;
  /** The program's own figures have a hole. */
  hasEstimates = false;
  /** Its session file was deleted, so no more counts may come. */
  hasLostLog = false;
  /** The program has said what it cost, so Tenuto needs no price for its model. */
  hasOwnPrices = false;
  dearestUsd = 0;
  lastUsd = 0;
  private counted = NO_USAGE;
  private floor = NO_USAGE;
  /** Replies that were seen after the last count. */
  private uncounted = 0;
  private contextTokens = OPENING_TOKENS;
  private cachedTokens = 0;
  private outputTokens = 0;

  constructor(private readonly price: (tokens: Tokens, model?: string) => Usage) {}

  /** What has been reported so far. It never goes down. */
  get reported(): Usage {
    return this.floor.costUsd > this.counted.costUsd ? this.floor : this.counted;
  }

  /** With estimates for replies that had no count. The count of the latest may still come, unless it `hasEnded`. */
  usage(hasEnded = false): Usage {
    const isCounting = this.reported.inputTokens > 0 || this.reported.costUsd > 0;
    const excused = isCounting && !this.hasLostLog ? CALLS_IN_A_REPLY : hasEnded ? 0 : 1;
    if (this.uncounted <= excused) return this.reported;
    const input = this.contextTokens;
    const output = Math.ceil(this.outputTokens / this.uncounted);
    // A program sends its context again and again, so all but the first request find it cached.
    const again = this.estimate({ input: 0, cacheRead: input, cacheWrite: 0, output });
    const first = this.estimate({ input, cacheRead: 0, cacheWrite: 0, output });
    return addUsage(addUsage(this.reported, first), again, this.uncounted - excused - 1);
  }

  replyBegan(): void {
    this.uncounted++;
  }

  replyWasNone(): void {
    this.uncounted = Math.max(0, this.uncounted - 1);
  }

  wrote(chars: number): void {
    this.outputTokens += Math.ceil(chars / CHARS_PER_TOKEN);
    this.read(chars);
  }

  read(chars: number): void {
    this.contextTokens += Math.ceil(chars / CHARS_PER_TOKEN);
  }

  /** Counts one request. `costUsd` is the program's own figure. */
  request(reported: Reported, { model, costUsd }: { model?: string; costUsd?: unknown } = {}): void {
    const tokens = mended(reported, { input: this.contextTokens, output: this.outputTokens });
    const usage = this.withCost(this.price(tokens, model), isSound(reported) ? costUsd : undefined);
    this.hasEstimates ||= !isSound(reported);
    // A log that is deleted again and again shows only some requests. Each that it left out counts like this one.
    const missed = this.hasLostLog ? Math.max(0, this.uncounted - 1) : 0;
    this.hasEstimates ||= missed > 0;
    this.counted = addUsage(this.counted, usage, 1 + missed);
    this.lastUsd = usage.costUsd;
    this.dearestUsd = Math.max(this.dearestUsd, usage.costUsd);
    this.cachedTokens = usage.inputTokens;
    this.contextTokens = usage.inputTokens + usage.outputTokens;
    this.uncounted = this.outputTokens = 0;
  }

  /** Another count of the same requests. The higher one holds. */
  atLeast(usage: Usage): void {
    if (usage.costUsd > this.floor.costUsd) this.floor = usage;
  }

  /** Absent unless every part is sound. */
  sum(parts: { tokens: Reported; model?: string; costUsd?: unknown }[]): Usage | undefined {
    if (parts.length === 0 || !parts.every(({ tokens }) => isSound(tokens))) return undefined;
    return parts
      .map(({ tokens, model, costUsd }) =>
        this.withCost(this.price(mended(tokens, { input: 0, output: 0 }), model), costUsd),
      )
      .reduce((sum, usage) => addUsage(sum, usage), NO_USAGE);
  }

  /** An estimate for a request that was under way when the program ended. */
  brokenOff(replyChars: number): Usage {
    const cacheRead = this.cachedTokens;
    const output = Math.ceil(replyChars / CHARS_PER_TOKEN);
    return this.price({ input: this.contextTokens - cacheRead, cacheRead, cacheWrite: 0, output });
  }

  /** Deleting the log must not make requests cheaper. */
  private estimate(tokens: Tokens): Usage {
    const usage = this.price(tokens);
    return this.hasLostLog ? { ...usage, costUsd: Math.max(usage.costUsd, this.dearestUsd) } : usage;
  }

  /** A program reports no cost for a model whose price it does not know. */
  private withCost(usage: Usage, costUsd: unknown): Usage {
    if (typeof costUsd !== 'number' || !Number.isFinite(costUsd) || costUsd <= 0) return usage;
    this.hasOwnPrices = true;
    return { ...usage, costUsd };
  }
}
