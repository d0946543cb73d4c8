import { type Command, Option } from 'commander';
import { command, DETACH, HEADLESS } from './command';

export function addAskingCommands(program: Command): void {
  program.commandsGroup('Say what you want:');
  command(
    program,
    'do <request...>',
    'run the lightest flow that fits, or answer a run',
    () => import('../commands/do'),
  )
    .option('-y, --yes', 'start without showing the choice first')
    .option('--detach', DETACH)
    .option('--headless', HEADLESS);
  command(program, 'create <wish...>', 'write a flow and its test', () => import('../commands/create'))
    .option('--edit <flow>', 'change this flow, and show the difference')
    .addOption(
      new Option('--then <action>', 'do this with the result, and do not ask').choices([
        'save',
        'run',
        'schedule',
      ]),
    )
    .option('--detach', DETACH)
    .option('--headless', `leave the interview to the model, ${HEADLESS}`);
  command(
    program,
    'flows [flow]',
    'list the flows that have a name, or show one',
    () => import('../commands/flows'),
  )
    .option('--all', 'also the stages of other flows')
    .option('--copy', 'save it in workflows/, to change it');
}
