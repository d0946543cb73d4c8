import type { Command } from 'commander';
import { command } from './command';

export function addEngineCommands(program: Command): void {
  program.commandsGroup('The engine (it starts by itself):');
  command(program, 'up', "start the server and this project's worker", () => import('../commands/up'));
  command(program, 'down', 'stop the server and all workers', () => import('../commands/down'));
  command(
    program,
    'worker',
    "run this project's worker in the foreground",
    () => import('../commands/worker'),
  );
  command(program, 'gc', 'remove blobs and logs that no run needs', () => import('../commands/gc')).option(
    '--dry-run',
    'only count them',
  );
  command(program, 'codec', 'let the Temporal UI read encrypted runs', () => import('../commands/codec'));
  command(program, 'doctor', 'check the set-up', () => import('../commands/doctor'));
}
