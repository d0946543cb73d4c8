import { serviceModel } from './claude-service';
import { ANTHROPIC, isAlias, isClaudeModel, modelId } from './models';
import type { Settings } from './settings/schema';
import type { Variables } from './variables';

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
  if (runner === ANTHROPIC)
    return withFallbacks(model ?? usual, settings).map((name) => serviceModel(name, variables));
  if (runner === 'claude') {
    const first = model ?? (isClaudeModel(usual) ? usual : undefined);
    return first === undefined ? [undefined] : withFallbacks(first, settings);
  }
  const endpoint = settings.endpoints[runner];
  // Claude's aliases mean nothing to an endpoint, so a step that names one gets the endpoint's own model.
  if (endpoint) return [model === undefined || isAlias(model) ? endpoint.model : model];
  // The settings' models are meant for the settings' runner.
  const wishes = [model, settings.runner === runner ? usual : undefined];
  return [wishes.find((name) => name !== undefined && !isClaudeModel(name))];
}

/** The model, then those after it in `fallbackModels`. */
function withFallbacks(first: string, { fallbackModels }: Settings): string[] {
  const place = fallbackModels.findIndex((name) => modelId(name) === modelId(first));
  return place < 0 ? [first] : fallbackModels.slice(place);
}

export function noModelFor(endpoint: string): string {
  return `the endpoint \`${endpoint}\` has no model. Give it a \`model\` in the settings, or the step a \`model=\``;
}
