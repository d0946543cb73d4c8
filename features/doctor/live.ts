import { Meter } from '../../activities/models/meter';
import { type Completion, type Reply, ServiceError } from '../../activities/models/provider';
import { pricingFor, providerFor } from '../../activities/models/service';
import { completeUnlessStalled } from '../../activities/models/stall';
import { tokensIn } from '../../activities/models/tokens';
import type { Finding } from '../../client/local/doctor';
import { CLOUD_NAMES, cloudOf } from '../../project/claude-service';
import { modelsFor, noModelFor } from '../../project/model-choice';
import { ANTHROPIC } from '../../project/models';
import { defaultRunner, type RunnerContext, whyUnavailable } from '../../project/runners';
import { dollars, NO_USAGE, type Usage } from '../../protocol/usage';

const TIME_LIMIT_MS = 60_000;
/** Room for a model that thinks first. */
const MAX_TOKENS = 2000;
const TOOL = 'ping';

const REQUEST: Pick<Completion, 'system' | 'tools' | 'messages'> = {
  system: 'You are testing a connection.',
  tools: [
    {
      name: TOOL,
      description: 'Sends a word over the connection.',
      input_schema: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
    },
  ],
  messages: [
    { role: 'user', content: [{ type: 'text', text: `Call the ${TOOL} tool with the word hello.` }] },
  ],
};

export interface LiveFinding extends Finding {
  model?: string;
  usage: Usage;
}

/** Sends one small request to each model service that is set up, as a run would, all at once. */
export async function tryServices(context: RunnerContext): Promise<LiveFinding[]> {
  const { variables, settings } = context;
  const usual = defaultRunner(context);
  const hasClaude = cloudOf(variables) || !whyUnavailable(ANTHROPIC, context);
  const endpoints = Object.keys(settings.endpoints);
  const isNeeded = usual === ANTHROPIC && (settings.runner === ANTHROPIC || endpoints.length === 0);
  const runners = [...(hasClaude || isNeeded ? [ANTHROPIC] : []), ...endpoints];
  if (runners.length > 0) return Promise.all(runners.map((runner) => tryService(runner, context)));
  const detail = `nothing was sent, since \`${usual}\` runs the agents and makes its own requests`;
  return [{ name: 'live', status: 'warning', detail, usage: NO_USAGE }];
}

async function tryService(runner: string, context: RunnerContext): Promise<LiveFinding> {
  const { variables, settings } = context;
  const cloud = runner === ANTHROPIC && cloudOf(variables);
  const name = `live ${cloud ? CLOUD_NAMES[cloud] : runner}`;
  const [model] = modelsFor({ runner }, settings, variables);
  const obstacle = whyUnavailable(runner, context);
  if (obstacle) return { name, status: 'error', detail: obstacle, usage: NO_USAGE };
  if (!model) return { name, status: 'warning', detail: noModelFor(runner), usage: NO_USAGE };

  const meter = new Meter(tokensIn(REQUEST), () => undefined);
  const started = Date.now();
  const outcome = await ask(runner, model, meter, context);
  const hasFailed = typeof outcome === 'string';
  const usage = hasFailed && !meter.hasBegun ? NO_USAGE : pricingFor(runner, model, context)(meter.tokens());
  const spent = `${usage.inputTokens + usage.outputTokens} tokens, ${dollars(usage.costUsd)}`;
  if (hasFailed)
    return { name, status: 'error', detail: meter.hasBegun ? `${outcome}; ${spent}` : outcome, model, usage };

  const hasCalled = outcome.content.some((block) => block.type === 'tool_use' && block.name === TOOL);
  const what = hasCalled
    ? 'called a tool'
    : `answered without calling the tool (${outcome.fault ?? outcome.stopReason})`;
  const detail = `${model} ${what} in ${((Date.now() - started) / 1000).toFixed(1)} s; ${spent}`;
  return { name, status: hasCalled ? 'ok' : 'error', detail, model, usage };
}

/** The reply, or why there is none. */
async function ask(
  runner: string,
  model: string,
  meter: Meter,
  context: RunnerContext,
): Promise<Reply | string> {
  const signal = AbortSignal.timeout(TIME_LIMIT_MS);
  const stallMs = context.settings.stallSeconds * 1000;
  const request = {
    ...REQUEST,
    model,
    maxTokens: MAX_TOKENS,
    meter,
    onText: () => undefined,
    stallMs,
    signal,
  };
  try {
    return await completeUnlessStalled(providerFor(runner, context), request);
  } catch (error) {
    if (signal.aborted) return `${model} did not finish in ${TIME_LIMIT_MS / 1000} s`;
    if (error instanceof ServiceError) return error.message;
    throw error;
  }
}
