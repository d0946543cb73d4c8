import { type Command, Option } from '@commander-js/extra-typings';
import { printableLine } from '../../display/printable';
import { openWorkspace } from '../../features';
import { addEndpoint } from '../../project/agents/endpoints';
import { importAgents } from '../../project/agents/import';
import { listAgents } from '../../project/agents/list';
import { promoteAgent } from '../../project/agents/promote';
import { UsageError } from '../../project/errors';
import { command, exitWith } from '../command';
import { EXIT } from '../exit';
import { promotionLines } from '../follow/promote';
import { withTenuto } from '../session';
import { agentsText } from '../terminal/agents';
import { table } from '../terminal/layout';
import { print, printJson, report } from '../terminal/output';

const USER = 'in ~/.claude/agents/, for every project';

export function addAgentCommands(program: Command): void {
  program.commandsGroup('Agents:');
  const agents = command(program, 'agents', 'list, import, promote or add agents')
    // Commander gives a flag that both have to the parent, wherever it stands.
    .hook('preSubcommand', (parent, child) => void child.setOptionValue('json', parent.opts().json))
    .action(
      exitWith(({ json }) => {
        const all = listAgents(openWorkspace());
        if (json) printJson(all);
        else print(agentsText(all));
        return EXIT.ok;
      }),
    );
  addImport(agents);
  addPromote(agents);
  addRegister(agents);
}

function addImport(parent: Command): void {
  command(parent, 'import <path>', "copy agent files, such as a plugin's")
    .option('--user', USER)
    .option('--force', 'replace agents of the same name')
    .action(
      exitWith((path, { json, user, force }) => {
        const saved = importAgents(openWorkspace(), path, { user, force });
        const rows = saved.map(({ status, name, file }) => [
          status,
          printableLine(name),
          printableLine(file),
        ]);
        if (json) printJson(saved);
        else print(table(rows, Infinity));
        if (saved.every(({ status }) => status !== 'skipped')) return EXIT.ok;
        report('A skipped file exists already, with other content. --force replaces it.');
        return EXIT.failed;
      }),
    );
}

function addPromote(parent: Command): void {
  command(parent, 'promote <run> [name]', "keep a run's temporary agent as a file")
    .option('--user', USER)
    .option('--force', 'replace an agent of the same name')
    .action(
      exitWith(async (run, name, { json, user, force }) => {
        const promoted = await withTenuto(async (tenuto) => {
          const flow = await (await tenuto.find(run)).plan();
          return promoteAgent(tenuto.workspace, flow, name, { user, force });
        });
        const skipped = promoted.status === 'skipped';
        if (json) printJson(promoted);
        else (skipped ? report : print)(promotionLines(promoted).join('\n'));
        return skipped ? EXIT.failed : EXIT.ok;
      }),
    );
}

function addRegister(parent: Command): void {
  command(parent, 'add <name>', 'register an OpenAI-compatible endpoint')
    .requiredOption('--url <url>', 'what comes before /chat/completions')
    .option('--key-variable <NAME>', 'the variable that holds its key')
    .option('--model <model>', 'for steps that name none')
    .addOption(new Option('--api <api>', 'the protocol to speak').choices(['chat', 'responses'] as const))
    .option('--price <in,out>', 'dollars for a million tokens, or 0')
    .option('--force', 'replace an endpoint of the same name')
    .action(
      exitWith((name, { json, force, price, ...endpoint }) => {
        const priced = { ...endpoint, price: price === undefined ? undefined : readPrice(price) };
        const added = addEndpoint(openWorkspace(), name, priced, { force });
        if (json) printJson(added);
        else print(printableLine(`Added ${name} to ${added.file}. In a flow: ${name}:"your task"`));
        for (const warning of added.warnings) report(`${printableLine(warning)}.`);
        return EXIT.ok;
      }),
    );
}

function readPrice(text: string): { input: number; output: number } {
  if (text === '0') return { input: 0, output: 0 };
  const [, input, output] = /^(\d*\.?\d+), ?(\d*\.?\d+)$/.exec(text) ?? [];
  if (!output)
    throw new UsageError('--price is dollars for a million tokens in and out, such as 0.5,2, or 0');
  return { input: Number(input), output: Number(output) };
}
