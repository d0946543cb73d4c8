import type { Command } from 'commander';
import { command } from './command';

export function addDecisionCommands(program: Command): void {
  program.commandsGroup('Decide:');
  command(program, 'inbox', 'list open questions, oldest first', () => import('../commands/inbox')).option(
    '--here',
    "only this project's",
  );
  const decisions = {
    approve: 'let a run go on',
    reject: 'say no at a checkpoint',
    retry: 'have the step before run again',
  };
  for (const [name, description] of Object.entries(decisions)) {
    command(program, `${name} <run> [question]`, description, () => import('../commands/decide')).option(
      '-m, --message <note>',
      'add a note',
    );
  }
  command(
    program,
    'answer <run> <text> [text]',
    'answer in words; - reads them from stdin',
    () => import('../commands/answer'),
  ).usage('[options] <run> [question] <text>');
}
