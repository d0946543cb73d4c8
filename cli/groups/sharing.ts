import type { Command } from 'commander';
import { command } from './command';

export function addSharingCommands(program: Command): void {
  program.commandsGroup('Share:');
  command(
    program,
    'pull [source]',
    'save a flow from the registry, GitHub or a URL',
    () => import('../commands/pull'),
  )
    .option('--as <name>', 'the name of its file')
    .option('--force', 'replace a file of that name')
    .option('--dry-run', 'show what it would run, and save nothing')
    .addHelpText(
      'after',
      '\nThe source is a name, user/repo/path.flow or a URL. With none, the registry is listed.',
    );
  command(
    program,
    'mcp [folder]',
    'serve these tools to a coding agent, over stdio',
    () => import('../commands/mcp'),
  );
}
