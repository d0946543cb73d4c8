import { printableLine } from '../display/printable';
import type { CompiledFlow } from '../index';
import { missingParams } from '../interpreter';
import { Screen } from './terminal/screen';

/** On a terminal, asks for the parameters that are missing. */
export async function askForParams(
  given: Record<string, string>,
  flow: CompiledFlow,
  { headless }: { headless?: boolean } = {},
): Promise<Record<string, string>> {
  const missing = missingParams(flow, given);
  if (missing.length === 0 || headless || !Screen.canAsk()) return given;
  const params = { ...given };
  const screen = new Screen(true);
  for (const { name, description, secret } of missing) {
    const title = printableLine(`? ${name}${description ? `: ${description}` : ''}`);
    params[name] = (await screen.keyboard?.text(title, { secret })) ?? '';
  }
  screen.close();
  return params;
}
