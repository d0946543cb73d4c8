import type { Command } from 'commander';
import { command } from './command';

export function addAgentCommands(program: Command): void {
  program.commandsGroup('Agents:');
  const agents = command(
    program,
    'agents',
    'list, import, promote or add agents',
    () => import('../commands/agents'),
  )
    // Commander gives a flag that both have to the parent, wherever it stands.
    .hook('preSubcommand', (parent, child) => void child.setOptionValue('json', parent.opts().json));
  const USER = 'in ~/.claude/agents/, for every project';
  command(
    agents,
    'import <path>',
    "copy agent files, such as a plugin's",
    () => import('../commands/agents-import'),
  )
    .option('--user', USER)
    .option('--force', 'replace agents of the same name');
  command(
    agents,
    'promote <run> [name]',
    "keep a run's temporary agent as a file",
    () => import('../commands/agents-promote'),
  )
    .option('--user', USER)
    .option('--force', 'replace an agent of the same name');
  command(
    agents,
    'add <name>',
    'register an OpenAI-compatible endpoint',
    () => import('../commands/agents-add'),
  )
    .requiredOption('--url <url>', 'what comes before /chat/completions')
    .option('--key-variable <NAME>', 'the variable that holds its key')
    .option('--model <model>', 'for steps that name none')
    .option('--price <in,out>', 'dollars for a million tokens, or 0')
    .option('--force', 'replace an endpoint of the same name');
}
