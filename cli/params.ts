import type { Plan } from '../client';
import { missingParams } from '../client/preflight';
import { printableLine } from './terminal/printable';
import { Screen } from './terminal/screen';

/** On a terminal, asks for the parameters that are missing. */
export async function completed(
  given: Record<string, string>,
  plan: Plan,
  { headless }: { headless?: boolean } = {},
): Promise<Record<string, string>> {
  const missing = missingParams(plan, given);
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
