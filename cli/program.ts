import { Command } from '@commander-js/extra-typings';
import { VERSION } from '../client/version';
import { addChatCommands } from './chat/commands';
import { addAgentCommands } from './commands/agents';
import { addDecisionCommands } from './commands/decisions';
import { addEngineCommands } from './commands/engine';
import { addRunCommands } from './commands/runs';
import { addSetupCommands } from './commands/setup';
import { addUnattendedCommands } from './commands/unattended';
import { addWritingCommands } from './commands/writing';
import { addCostCommand } from './cost/command';
import { addPlanCommands } from './plans/commands';
import { addSearchCommands } from './search/commands';
import { addSentenceCommands } from './sentences/commands';
import { addSharingCommands } from './sharing/commands';
import { addSnapshotCommands } from './snapshots/commands';
import { addSteeringCommands } from './steering/commands';

/** In the order of `--help`. */
const GROUPS = [
  addSentenceCommands,
  addRunCommands,
  addDecisionCommands,
  addSnapshotCommands,
  addSteeringCommands,
  addPlanCommands,
  addAgentCommands,
  addSearchCommands,
  addUnattendedCommands,
  addChatCommands,
  addCostCommand,
  addEngineCommands,
  addWritingCommands,
  addSharingCommands,
  addSetupCommands,
];

export function createProgram(): Command {
  const program = new Command('tenuto')
    .description('Durable AI-agent workflows, on Temporal')
    .version(VERSION)
    .helpCommand(false)
    .exitOverride()
    .configureHelp({
      subcommandTerm: (one) => `${one.name()} ${one.usage().replace('[options]', '').trim()}`,
    });
  for (const addGroup of GROUPS) addGroup(program);
  return program;
}
