import { Command } from 'commander';
import { VERSION } from '../client/version';
import { addAgentCommands } from './groups/agents';
import { addDecisionCommands } from './groups/decisions';
import { addEngineCommands } from './groups/engine';
import { addPlanCommands } from './groups/plans';
import { addRunCommands } from './groups/runs';
import { addAskingCommands } from './groups/sentences';
import { addSetupCommands } from './groups/setup';
import { addSharingCommands } from './groups/sharing';
import { addUnattendedCommands } from './groups/unattended';
import { addWritingCommands } from './groups/writing';

/** In the order of `--help`. */
const GROUPS = [
  addAskingCommands,
  addRunCommands,
  addDecisionCommands,
  addPlanCommands,
  addAgentCommands,
  addUnattendedCommands,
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
