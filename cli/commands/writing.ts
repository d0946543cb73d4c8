import { writeFileSync } from 'node:fs';
import type { Command } from '@commander-js/extra-typings';
import { chartOf } from '../../display/chart';
import { drawing } from '../../display/drawing';
import { mermaidOf } from '../../display/mermaid';
import { printable, printableLine } from '../../display/printable';
import { counted } from '../../display/words';
import { type CompilerHost, type Diagnostic, format, isError } from '../../dsl';
import { openWorkspace } from '../../features';
import { serveLanguage } from '../../features/lsp/server';
import { checkFlows, unreadable } from '../../project/check';
import { UsageError } from '../../project/errors';
import { expandFolders, readFlow } from '../../project/flow-files';
import { compilerHost, loadFlow } from '../../project/flows';
import type { Workspace } from '../../project/workspace';
import { command, exitWith } from '../command';
import { reportDiagnostics } from '../compile';
import { EXIT } from '../exit';
import { addTest } from '../flow-tests/command';
import { diagnosticJson, diagnosticText } from '../terminal/diagnostics';
import { colorsFor, print, printJson, report } from '../terminal/output';

export function addWritingCommands(program: Command): void {
  program.commandsGroup('Write flows (no server or key needed):');
  addCheck(program);
  addGraph(program);
  addFmt(program);
  addTest(program);
  addLsp(program);
}

function addLsp(parent: Command): void {
  command(parent, 'lsp', 'serve flows to an editor, as a language server')
    .option('--stdio', 'speak on standard input and output, as it always does')
    .action(() => serveLanguage(openWorkspace));
}

function addCheck(parent: Command): void {
  command(parent, 'check <flows...>', 'report every problem in flows or folders').action(
    exitWith((targets, { json }) => {
      const workspace = openWorkspace();
      const flows = expandFolders(targets, workspace.cwd);
      const diagnostics = checkFlows(flows, workspace);
      const errors = diagnostics.filter(isError).length;
      if (json) printJson(diagnostics.map(diagnosticJson));
      else {
        for (const diagnostic of diagnostics) print(diagnosticText(diagnostic, process.stdout));
        print(summary(flows.length, errors, diagnostics.length - errors));
      }
      return errors > 0 ? EXIT.usage : EXIT.ok;
    }),
  );
}

function summary(flows: number, errors: number, warnings: number): string {
  const colors = colorsFor(process.stdout);
  const found = [errors > 0 && counted(errors, 'error'), warnings > 0 && counted(warnings, 'warning')].filter(
    Boolean,
  );
  const mark = errors > 0 ? colors.red('✗') : colors.green('✓');
  return `${mark} ${counted(flows, 'flow')} checked: ${found.join(', ') || 'no problems'}`;
}

function addGraph(parent: Command): void {
  command(parent, 'graph <flow>', 'draw a flow')
    .option('--mermaid', 'as a Mermaid flowchart')
    .action(
      exitWith((target, { json, mermaid }) => {
        const { compiled, diagnostics } = loadFlow(target, openWorkspace());
        if (!compiled) {
          reportDiagnostics(diagnostics.filter(isError), { json });
          return EXIT.usage;
        }
        if (json) {
          const chart = chartOf(compiled);
          printJson(mermaid ? { ...chart, mermaid: mermaidOf(chart) } : chart);
        } else if (mermaid) print(mermaidOf(chartOf(compiled)));
        else print(drawing(compiled, process.stdout.columns || 80, colorsFor(process.stdout)));
        return EXIT.ok;
      }),
    );
}

function addFmt(parent: Command): void {
  command(parent, 'fmt <flows...>', 'lay out flows or folders in place')
    .option('--check', 'change nothing, and exit 1 if a file would change')
    .action(
      exitWith((targets, { check, json }) => {
        const workspace = openWorkspace();
        const host = compilerHost(workspace);
        const outcomes = expandFolders(targets, workspace.cwd).map((target) =>
          formatFlow(target, workspace, host),
        );
        if (!check) outcomes.forEach(save);
        if (json) printJson(outcomes.map(outcomeJson));
        else show(outcomes, check);
        if (outcomes.some(({ errors }) => errors.length > 0)) return EXIT.usage;
        return check && outcomes.some(({ changed }) => changed) ? EXIT.failed : EXIT.ok;
      }),
    );
}

interface Outcome {
  file: string;
  changed: boolean;
  text?: string;
  errors: Diagnostic[];
}

function formatFlow(target: string, workspace: Workspace, host: CompilerHost): Outcome {
  try {
    const source = readFlow(target, workspace);
    const { text, errors } = format(source, host);
    return { file: source.file, changed: text !== undefined && text !== source.text, text, errors };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { file: target, changed: false, errors: [unreadable(target, error)] };
  }
}

function save({ file, changed, text }: Outcome): void {
  if (!changed || file === '-' || text === undefined) return;
  try {
    writeFileSync(file, text);
  } catch (error) {
    throw new UsageError(`cannot write ${file}: ${(error as Error).message}`);
  }
}

function outcomeJson({ file, changed, text, errors }: Outcome): object {
  return { file, changed, text: file === '-' ? text : undefined, errors: errors.map(diagnosticJson) };
}

function show(outcomes: Outcome[], check = false): void {
  for (const { file, changed, text, errors } of outcomes) {
    reportDiagnostics(errors);
    if (file === '-' && !check)
      process.stdout.write(process.stdout.isTTY ? printable(text ?? '') : (text ?? ''));
    else if (changed) print(`${check ? 'would change' : 'formatted'} ${printableLine(file)}`);
  }
  const unchanged = outcomes.filter(
    ({ file, changed, text }) => file !== '-' && !changed && text !== undefined,
  );
  if (unchanged.length > 0) report(`${counted(unchanged.length, 'flow')} already laid out`);
}
