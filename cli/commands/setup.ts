import { Argument, type Command } from '@commander-js/extra-typings';
import { printableLine } from '../../display/printable';
import { writeStarter } from '../../project/starter';
import { command, exitWith } from '../command';
import { type Candidate, candidates } from '../completion/candidates';
import { SCRIPTS, type Shell } from '../completion/scripts';
import { EXIT } from '../exit';
import { table } from '../terminal/layout';
import { print, printJson } from '../terminal/output';
import { commandLine } from '../terminal/words';

const SHELLS = ['bash', 'zsh', 'fish'] as const satisfies Shell[];

const INSTALLING = `
  bash, in ~/.bashrc:               eval "$(tenuto completion bash)"
  zsh, in ~/.zshrc after compinit:  eval "$(tenuto completion zsh)"
  fish, in config.fish:             tenuto completion fish | source`;

/** Names come from files, and bash puts a candidate on the command line as it is. */
const NEEDS_NO_QUOTES = /^[\p{L}\p{M}\p{N}_.=-]+$/u;

const SEPARATORS = { zsh: ':', fish: '\t' };

export function addSetupCommands(program: Command): void {
  program.commandsGroup('Set up:');
  addInit(program);
  addCompletion(program);
}

function addInit(parent: Command): void {
  command(parent, 'init', 'write a first flow and its test').action(
    exitWith(({ json }) => {
      const files = writeStarter(process.cwd());
      const next = [
        [commandLine('test', ...files.slice(1)), 'try it on mocks, for free'],
        [commandLine('run', 'hello'), 'run it'],
        [commandLine('flows'), 'see the ready-made ones'],
      ];
      if (json) printJson({ files });
      else print(`Wrote ${files.join(' and ')}. Next:\n\n${table(next, Infinity)}`);
      return EXIT.ok;
    }),
  );
}

function addCompletion(parent: Command): void {
  command(parent, 'completion', 'print the completion script for a shell')
    .addArgument(new Argument('<shell>').choices(SHELLS))
    .argument('[words...]', 'the script passes the command line, and is told how it may go on')
    .usage('<bash|zsh|fish>')
    .addHelpText('after', INSTALLING)
    .action(
      exitWith(async (shell, [program, ...given], { json }) => {
        if (program === undefined) {
          if (json) printJson({ script: SCRIPTS[shell] });
          else print(SCRIPTS[shell]);
          return EXIT.ok;
        }
        const words = shell === 'bash' ? rejoined(given) : given;
        const found = await candidates(parent, words.slice(0, -1), words.at(-1) ?? '');
        const plain = found.filter(({ word }) => NEEDS_NO_QUOTES.test(word));
        if (json) printJson(plain);
        else for (const candidate of plain) print(lineFor(shell, candidate));
        return EXIT.ok;
      }),
    );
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
