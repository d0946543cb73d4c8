import { printableLine } from '../../display/printable';
import { openWorkspace } from '../../features';
import { addEndpoint } from '../../project/agents/endpoints';
import { UsageError } from '../../project/errors';
import { EXIT, type ExitCode } from '../exit';
import { type JsonOption, print, printJson, report } from '../terminal/output';

interface AddOptions extends JsonOption {
  url: string;
  keyVariable?: string;
  model?: string;
  price?: string;
  force?: boolean;
}

export default function agentsAdd(name: string, { json, force, price, ...endpoint }: AddOptions): ExitCode {
  const priced = { ...endpoint, price: price === undefined ? undefined : readPrice(price) };
  const added = addEndpoint(openWorkspace(), name, priced, { force });
  if (json) printJson(added);
  else print(printableLine(`Added ${name} to ${added.file}. In a flow: ${name}:"your task"`));
  for (const warning of added.warnings) report(`${printableLine(warning)}.`);
  return EXIT.ok;
}

function readPrice(text: string): { input: number; output: number } {
  if (text === '0') return { input: 0, output: 0 };
  const [, input, output] = /^(\d*\.?\d+), ?(\d*\.?\d+)$/.exec(text) ?? [];
  if (!output)
    throw new UsageError('--price is dollars for a million tokens in and out, such as 0.5,2, or 0');
  return { input: Number(input), output: Number(output) };
}
