import { ApplicationFailure, Context } from '@temporalio/activity';
import { LRUCache } from 'lru-cache';
import { modelsFor, noModelFor } from '../../project/model-choice';
import { priceWarning } from '../../project/models';
import type { AgentSpec } from '../../protocol/step';
import { mapStrings } from '../../protocol/text';
import { type Need, NO_USAGE, type Usage } from '../../protocol/usage';
import { type ActivityContext, cancelSignal, fatal } from '../context';
import { type Allowance, mostInputTokens, Shortfall, WorstCase } from './allowance';
import { AttachmentTrouble, remedyForExcess, remedyForRefusal } from './attachments';
import type { Pricing } from './cost';
import { withoutEchoes } from './echo';
import { Meter } from './meter';
import { isOutOfMoney } from './out-of-money';
import { type Completion, type Provider, type Reply, ServiceError } from './provider';
import { backoffMs, holdKey, holdOn, placeHold, type RateLimitHold, retryAt } from './rate-limits';
import { hasKnownPrice, pricingFor, providerFor } from './service';
import { completeUnlessStalled, StallError } from './stall';
import { tokensIn } from './tokens';

/** With the backoff, about an hour. A rate limit is waited out however long it takes. */
const MAX_FAILURES = 60;
/** A model that thinks for long may send only pings meanwhile, so each stall doubles the time, up to a multiple. */
const LONGEST_STALL = 8;
/** The service may charge for each. */
const MAX_STALLS = 6;
/** A reply that the budget cut short gets this many times the room. */
const GROWTH = 4;

export interface Request extends Omit<
  Completion,
  'model' | 'maxTokens' | 'meter' | 'signal' | 'stallMs' | 'onProgress'
> {
  allowance: Allowance;
  /** The size of the conversation up to its last reply, as the service counted it. */
  countedTokens?: number;
  /** A limit on the reply that is lower than the budget's. */
  maxTokens?: number;
}

export interface Answered extends Reply {
  model: string;
  usage: Usage;
  /** The size of the conversation, with this reply. */
  tokens: number;
  /** The budget cut it short. */
  isClipped: boolean;
  /** Of the request after it. */
  need: Need;
}

/**
 * Makes one model request, and sorts a failure into retry soon, retry at a stated time, or never. It throws a
 * `Shortfall` if the allowance does not cover the request, and an `AttachmentTrouble` if an image or a PDF is in its way.
 */
export async function requestReply(
  activity: ActivityContext,
  agent: AgentSpec,
  request: Request,
): Promise<Answered | 'too-long'> {
  const excess = remedyForExcess(request.messages);
  if (excess) throw new AttachmentTrouble(excess);
  const counts = failureCountsOfThisTurn();
  const stallMs = activity.settings.stallSeconds * 1000 * Math.min(2 ** counts.stalls, LONGEST_STALL);
  try {
    return await firstToAnswer(activity, agent, request, stallMs);
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    if (needsMoney(error)) throw fatal(activity.mask(error.message));
    const remedy = remedyForRefusal(request.messages, error);
    if (remedy) throw new AttachmentTrouble(remedy);
    if (error.kind === 'too-long') return error.kind;
    if (error.kind === 'fatal') throw fatal(activity.mask(error.message));
    counts.failures++;
    // A local server is silent while it reads the prompt, which can take a slow machine many minutes.
    const endpoint = activity.settings.endpoints[agent.runner];
    if (error instanceof StallError && (error.hadBegun || (endpoint && !endpoint.keyVariable)))
      counts.stalls++;
    if (error.kind === 'invalid' || counts.failures >= MAX_FAILURES || counts.stalls >= MAX_STALLS) {
      throw ApplicationFailure.nonRetryable(activity.mask(error.message));
    }
    throw retryAt(activity, {
      until: Date.now() + (error.retryAfterMs ?? backoffMs(counts.failures)),
      reason: error.message,
    });
  }
}

async function firstToAnswer(
  activity: ActivityContext,
  agent: AgentSpec,
  request: Request,
  stallMs: number,
): Promise<Answered> {
  const endpoint = activity.settings.endpoints[agent.runner];
  const provider = providerFor(agent.runner, activity);
  const given = endpoint ? request.messages : withoutEchoes(request.messages);
  // Half of a surrogate pair, as in output that was cut, makes a service refuse the whole request.
  const messages = mapStrings(given, (text) => text.toWellFormed());
  let soonest: RateLimitHold = { until: Infinity, reason: '' };
  for (const model of modelsFor(agent, activity.settings, activity.variables)) {
    if (model === undefined) throw new ServiceError('fatal', noModelFor(agent.runner));
    const key = holdKey(agent.runner, model);
    let hold = holdOn(key);
    if (!hold) {
      try {
        const pricing = pricingFor(agent.runner, model, activity);
        const isGuess = !hasKnownPrice(agent.runner, model, activity);
        const reply = await withinAllowance(
          provider,
          { pricing, isGuess },
          { ...request, messages, model, stallMs },
        );
        if (endpoint && messages.length === 1)
          for (const warning of [priceWarning(model, activity.settings.prices, endpoint), reply.warning])
            if (warning) activity.step.part(0).append('stderr', `${warning}\n`);
        return reply;
      } catch (error) {
        if (!(error instanceof ServiceError && error.kind === 'limited') || needsMoney(error)) throw error;
        hold = placeHold(key, `rate limit on ${error.message}`, error.retryAfterMs);
      }
    }
    if (hold.until < soonest.until) soonest = hold;
  }
  throw retryAt(activity, soonest);
}

function needsMoney({ message, retryAfterMs }: ServiceError): boolean {
  return isOutOfMoney(message, retryAfterMs !== undefined);
}

/** Clips the reply to what the allowance pays for, and charges the request to it, however it ends. */
async function withinAllowance(
  provider: Provider,
  { pricing, isGuess }: { pricing: Pricing; isGuess: boolean },
  { allowance, countedTokens, ...request }: Request & Pick<Completion, 'model' | 'stallMs'>,
): Promise<Answered> {
  const { model, system, tools, messages } = request;
  const worstCase = new WorstCase(pricing, request, mostInputTokens(request, countedTokens));
  const affordable = worstCase.outputTokensFor(allowance.leftUsd);
  if (affordable === undefined) throw new Shortfall(worstCase.need(), model);

  const maxTokens = Math.min(affordable, request.maxTokens ?? provider.maxTokens);
  const signal = cancelSignal();
  const used = (): Usage => pricing(meter.tokens());
  const meter: Meter = new Meter(tokensIn([system, tools, messages]), () => allowance.pending(used()));
  const reply = await allowance.admitted(
    worstCase.usdFor(maxTokens),
    { need: worstCase.need(), model },
    async () => {
      allowance.pending(used());
      const completed = await completeUnlessStalled(provider, { ...request, maxTokens, meter, signal }).catch(
        (error: unknown) => {
          // Only a request that the service refused, or never took up, is free.
          const wasTakenUp = meter.hasBegun || (meter.isAccepted && error instanceof StallError);
          allowance.charge(wasTakenUp || signal.aborted ? used() : NO_USAGE, model, isGuess);
          throw error;
        },
      );
      allowance.charge(used(), model, isGuess);
      return completed;
    },
  );
  const usage = used();

  // A reply that ends far below the limit has met some other limit.
  const isClipped =
    reply.stopReason === 'max_tokens' &&
    maxTokens < provider.maxTokens &&
    usage.outputTokens >= maxTokens / 2;
  const expected = Math.min(isClipped ? maxTokens * GROWTH : usage.outputTokens, provider.maxTokens);
  const tokens = meter.conversationTokens(reply.content);
  const next = new WorstCase(pricing, request, tokens);
  return { ...reply, model, usage, tokens, isClipped, need: next.need(expected) };
}

/** What has gone wrong for one turn. Temporal's count of attempts has rate limits and lost workers in it too. */
interface FailureCounts {
  failures: number;
  /** The failures in which a reply began and then stood still, or a local server was silent. */
  stalls: number;
}

const turns = new LRUCache<string, FailureCounts>({ max: 10_000 });

/** As this worker has seen them. The caller adds to them. */
function failureCountsOfThisTurn(): FailureCounts {
  const { workflowExecution, activityId } = Context.current().info;
  const key = `${workflowExecution?.runId}/${activityId}`;
  const counts = turns.get(key) ?? { failures: 0, stalls: 0 };
  turns.set(key, counts);
  return counts;
}
