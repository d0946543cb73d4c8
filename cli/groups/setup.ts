import { Argument, type Command } from 'commander';
import { SCRIPTS } from '../completion/scripts';
import { command } from './command';

const INSTALLING = `
  bash, in ~/.bashrc:               eval "$(tenuto completion bash)"
  zsh, in ~/.zshrc after compinit:  eval "$(tenuto completion zsh)"
  fish, in config.fish:             tenuto completion fish | source`;

export function addSetupCommands(program: Command): void {
  program.commandsGroup('Set up:');
  command(program, 'init', 'write a first flow and its test', () => import('../commands/init'));
  command(
    program,
    'completion',
    'print the completion script for a shell',
    () => import('../commands/completion'),
  )
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .argument('[words...]', 'the script passes the command line, and is told how it may go on')
    .usage('<bash|zsh|fish>')
    .addHelpText('after', INSTALLING);
}
