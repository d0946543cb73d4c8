import type { Command } from 'commander';
import { printableLine } from '../../display/printable';
import { type Candidate, candidates } from '../completion/candidates';
import { SCRIPTS, type Shell } from '../completion/scripts';
import { EXIT, type ExitCode } from '../exit';
import { type JsonOption, print, printJson } from '../terminal/output';

/** Names come from files, and bash puts a candidate on the command line as it is. */
const NEEDS_NO_QUOTES = /^[\p{L}\p{M}\p{N}_.=-]+$/u;

const SEPARATORS = { zsh: ':', fish: '\t' };

export default async function completion(
  shell: Shell,
  [program, ...given]: string[],
  { json }: JsonOption,
  self: Command,
): Promise<ExitCode> {
  if (program === undefined) {
    if (json) printJson({ script: SCRIPTS[shell] });
    else print(SCRIPTS[shell]);
    return EXIT.ok;
  }
  const words = shell === 'bash' ? rejoined(given) : given;
  const found = await candidates(self.parent ?? self, words.slice(0, -1), words.at(-1) ?? '');
  const plain = found.filter(({ word }) => NEEDS_NO_QUOTES.test(word));
  if (json) printJson(plain);
  else for (const candidate of plain) print(lineFor(shell, candidate));
  return EXIT.ok;
}

/** Bash splits `a=b` into three words. */
function rejoined(words: string[]): string[] {
  return words
    .join('\0')
    .replace(/\0([=:]+)(\0(?=[^-\0]))?/g, '$1')
    .split('\0');
}

function lineFor(shell: Shell, { word, about }: Candidate): string {
  if (shell === 'bash') return word.slice(word.lastIndexOf('=') + 1);
  return about ? word + SEPARATORS[shell] + printableLine(about) : word;
}
