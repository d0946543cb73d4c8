import type { Command } from 'commander';
import { command } from './command';

export function addWritingCommands(program: Command): void {
  program.commandsGroup('Write flows (no server or key needed):');
  command(
    program,
    'check <flows...>',
    'report every problem in flows or folders',
    () => import('../commands/check'),
  );
  command(program, 'graph <flow>', 'draw a flow', () => import('../commands/graph')).option(
    '--mermaid',
    'as a Mermaid flowchart',
  );
  command(
    program,
    'fmt <flows...>',
    'lay out flows or folders in place',
    () => import('../commands/fmt'),
  ).option('--check', 'change nothing, and exit 1 if a file would change');
  command(
    program,
    'test [files...]',
    'run .flow.test files, or all in a folder',
    () => import('../commands/test'),
  ).option('--coverage', 'list the arms that no test took');
}
