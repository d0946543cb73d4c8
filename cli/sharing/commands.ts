import type { Command } from '@commander-js/extra-typings';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { changesText } from '../../display/changes';
import { printableLine } from '../../display/printable';
import { openWorkspace } from '../../features';
import { type FetchedFlow, fetchFlow, readRegistry, saveFlow } from '../../features/sharing';
import { CompileError, TenutoError, UsageError } from '../../project/errors';
import type { Workspace } from '../../project/workspace';
import { command, exitWith } from '../command';
import { reportDiagnostics } from '../compile';
import { EXIT, type ExitCode } from '../exit';
import { createServer } from '../mcp/server';
import { diagnosticJson } from '../terminal/diagnostics';
import { table, widthOf } from '../terminal/layout';
import { colorsFor, type JsonOption, print, printJson, report } from '../terminal/output';
import { Screen } from '../terminal/screen';
import { commandLine } from '../terminal/words';
import { fetchedText } from './fetched-flow';

export function addSharingCommands(program: Command): void {
  program.commandsGroup('Share:');
  addPull(program);
  addMcp(program);
}

function addPull(parent: Command): void {
  command(parent, 'pull [source]', 'save a flow from the registry, GitHub or a URL')
    .option('--as <name>', 'the name of its file')
    .option('--force', 'replace a file of that name')
    .option('--dry-run', 'show what it would run, and save nothing')
    .addHelpText(
      'after',
      '\nThe source is a name, user/repo/path.flow or a URL. With none, the registry is listed.',
    )
    .action(
      exitWith(async (source, options) => {
        const workspace = openWorkspace();
        if (source === undefined) return listRegistry(workspace, options);
        const { as, force, dryRun, json } = options;
        const flow = await fetchFlow(source, workspace, as).catch((error: unknown) => {
          if (!(error instanceof CompileError) || json) throw error;
          reportDiagnostics(error.diagnostics);
          throw new UsageError('the flow does not compile, so nothing was saved');
        });
        const { text, existing, warnings, ...facts } = flow;
        const differs = existing !== undefined && existing.text !== text;
        if (!json) {
          const colors = colorsFor(process.stdout);
          reportDiagnostics(warnings);
          print(`${fetchedText(flow, colors)}\n`);
          if (differs)
            print(
              `${colors.bold(`Changes to ${flow.file}:`)}\n${changesText(existing.text, text, colors)}\n`,
            );
        }

        if (!dryRun) {
          if (differs && !force) await confirmReplacing(flow, options);
          saveFlow(flow, workspace);
        }
        const status = dryRun ? 'not saved' : differs ? 'replaced' : existing ? 'unchanged' : 'saved';
        if (json) printJson({ status, ...facts, warnings: warnings.map(diagnosticJson) });
        else if (dryRun) print('Nothing was saved.');
        else if (status === 'unchanged') print(`${flow.file} is up to date.`);
        else print(`Saved as ${flow.file}. Read it, then: ${commandLine('run', flow.name)}`);
        return EXIT.ok;
      }),
    );
}

async function confirmReplacing({ file, existing }: FetchedFlow, { json }: JsonOption): Promise<void> {
  const state = `${file} ${existing?.untouched ? 'is another version, from an earlier pull' : 'has text of your own'}`;
  if (json || !Screen.canAsk())
    throw new TenutoError(`${state}, so nothing was saved. Use --force to replace it, or --as <name>`);
  const choice = await Screen.choose(`? ${state}`, ['Keep it', 'Replace it']);
  if (choice !== 'Replace it') throw new TenutoError('nothing was saved. --as <name> keeps both');
}

async function listRegistry({ settings, variables }: Workspace, { json }: JsonOption): Promise<ExitCode> {
  const entries = await readRegistry(settings.registry, variables);
  const rows = entries.map(({ name, author, description }) => [name, author, description].map(printableLine));
  if (json) printJson(entries);
  else if (rows.length === 0) report('The registry has no flows.');
  else print(table([['NAME', 'AUTHOR', 'DESCRIPTION'], ...rows], widthOf(process.stdout)));
  return EXIT.ok;
}

function addMcp(parent: Command): void {
  command(parent, 'mcp [folder]', 'serve these tools to a coding agent, over stdio').action(
    exitWith((folder) => {
      // Read once: a model that edits the settings must not give itself the right to approve.
      const { cwd, settings } = openWorkspace({ cwd: folder });
      if (process.stdin.isTTY)
        report('This is for an MCP client to start: claude mcp add tenuto -- tenuto mcp');
      serveStdio(() => createServer(cwd, settings.mcpAnswers), {
        onerror: ({ message }) => report(printableLine(message)),
      });
      return EXIT.ok;
    }),
  );
}
