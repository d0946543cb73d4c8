import { isClaudeModel, modelId } from './models';
import type { Settings } from './settings';

/** The models that an agent program should try, in order. `undefined` leaves the choice to the program. */
export function modelsFor(
  { runner, base, model }: { runner: string; base?: string; model?: string },
  settings: Settings,
): (string | undefined)[] {
  const usual = base === 'judge' ? settings.fastModel : settings.model;
  if (runner !== 'claude') {
    // The settings' models are meant for the settings' runner.
    const wishes = [model, settings.runner === runner ? usual : undefined];
    return [wishes.find((name) => name !== undefined && !isClaudeModel(name))];
  }
  const first = model ?? (isClaudeModel(usual) ? usual : undefined);
  const place = settings.fallbackModels.findIndex((name) => first && modelId(name) === modelId(first));
  return place < 0 ? [first] : settings.fallbackModels.slice(place);
}
