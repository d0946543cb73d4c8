import { serviceModel } from './claude-service';
import { ANTHROPIC, isAlias, isClaudeModel, modelId, withoutContextMark } from './models';
import type { Settings } from './settings/schema';
import type { Variables } from './variables';

/** Claude Code's names for a way of choosing a model. `default` comes to this only where the settings say it too. */
const CLAUDE_CODE_NAMES = new Map([
  ['opusplan', 'sonnet'],
  ['best', 'opus'],
  ['default', 'sonnet'],
]);

export interface ModelRequest {
  runner: string;
  /** The built-in agent that the step starts from, or `judge` for a condition. */
  base?: string;
  /** The model that the step or its agent names. */
  model?: string;
}

/**
 * The models to try, in order. `undefined` means that nothing names one: an agent program then chooses
 * for itself, and an endpoint cannot run the step.
 */
export function modelsFor(
  { runner, base, model }: ModelRequest,
  settings: Settings,
  variables: Variables = {},
): (string | undefined)[] {
  const usual = base === 'judge' ? settings.fastModel : settings.model;
  if (runner === 'claude') {
    const first = model ?? (isClaudeModel(plainName(usual)) ? usual : undefined);
    return first === undefined ? [undefined] : withFallbacks(first, settings);
  }
  const own = model === undefined || model.toLowerCase() === 'default' ? undefined : plainName(model);
  if (runner === ANTHROPIC)
    return withFallbacks(own ?? usual, settings).map((name) => serviceModel(plainName(name), variables));
  const endpoint = settings.endpoints[runner];
  // Claude's aliases mean nothing to an endpoint, so a step that names one gets the endpoint's own model.
  if (endpoint) return [own === undefined || isAlias(own) ? endpoint.model : own];
  // The settings' models are meant for the settings' runner.
  const wishes = [own, settings.runner === runner ? plainName(usual) : undefined];
  return [wishes.find((name) => name !== undefined && !isClaudeModel(name))];
}

function plainName(name: string): string {
  return CLAUDE_CODE_NAMES.get(withoutContextMark(name).toLowerCase()) ?? name;
}

/** The model, then those after it in `fallbackModels`. */
function withFallbacks(first: string, { fallbackModels }: Settings): string[] {
  const place = fallbackModels.findIndex((name) => modelId(plainName(name)) === modelId(plainName(first)));
  return place < 0 ? [first] : [first, ...fallbackModels.slice(place + 1)];
}

export function noModelFor(endpoint: string): string {
  return `the endpoint \`${endpoint}\` has no model. Give it a \`model\` in the settings, or the step a \`model=\``;
}
