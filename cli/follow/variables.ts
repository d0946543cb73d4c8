import { printableLine } from '../../display/printable';
import type { ChangedVariable, ResumeOptions, Tenuto } from '../../index';
import { fitWords, widthOf } from '../terminal/layout';
import { type JsonOption, report } from '../terminal/output';
import { Screen } from '../terminal/screen';

const MOST_SHOWN = 8;
const KEEP = 'Keep those that the run had';
const REPLACE = "Use this shell's";

/**
 * After `TARGET=staging tenuto run`, a bare `tenuto resume` would go on with no target, so a person is asked.
 * Returns nothing if they press Ctrl-C.
 */
export async function chooseVariables(
  tenuto: Tenuto,
  run: string,
  { headless, json }: JsonOption & { headless?: boolean } = {},
): Promise<Pick<ResumeOptions, 'ownVariables'> | undefined> {
  const changed = await tenuto.changedVariables(run);
  if (changed.length === 0) return {};
  const names = changed.map(({ name }) => name);
  if (headless || json || !Screen.canAsk()) {
    report(
      printableLine(`The run now gets this shell's variables. These differ: ${firstOf(names).join(', ')}`),
    );
    return {};
  }
  const lines = firstOf(changed.map(describe)).map((line) => fitWords(`  ${line}`, widthOf(process.stderr)));
  report(["This shell's variables differ from the run's:", ...lines].join('\n'));
  const choice = await Screen.choose('? Which should it get?', [KEEP, REPLACE], KEEP);
  return choice && { ownVariables: choice === KEEP && names };
}

function describe({ name, before, now }: ChangedVariable): string {
  const shown = (value?: string): string => (value === undefined ? 'not set' : JSON.stringify(value));
  return printableLine(`${name} was ${shown(before)}, and is ${shown(now)}`);
}

function firstOf(texts: string[]): string[] {
  const rest = texts.length - MOST_SHOWN;
  return rest > 0 ? [...texts.slice(0, MOST_SHOWN), `and ${rest} more`] : texts;
}
