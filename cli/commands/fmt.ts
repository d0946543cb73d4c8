import { writeFileSync } from 'node:fs';
import { printable, printableLine } from '../../display/printable';
import { counted } from '../../display/words';
import { type CompilerHost, type Diagnostic, format } from '../../dsl';
import { openWorkspace } from '../../features';
import { unreadable } from '../../project/check';
import { UsageError } from '../../project/errors';
import { expandFolders, readFlow } from '../../project/flow-files';
import { compilerHost } from '../../project/flows';
import type { Workspace } from '../../project/workspace';
import { reportDiagnostics } from '../compile';
import { EXIT, type ExitCode } from '../exit';
import { diagnosticJson } from '../terminal/diagnostics';
import { type JsonOption, print, printJson, report } from '../terminal/output';

interface FmtOptions extends JsonOption {
  check?: boolean;
}

interface Outcome {
  file: string;
  changed: boolean;
  text?: string;
  errors: Diagnostic[];
}

export default function fmt(targets: string[], { check, json }: FmtOptions): ExitCode {
  const workspace = openWorkspace();
  const host = compilerHost(workspace);
  const outcomes = expandFolders(targets, workspace.cwd).map((target) => formatFlow(target, workspace, host));
  if (!check) outcomes.forEach(save);
  if (json) printJson(outcomes.map(outcomeJson));
  else show(outcomes, check);
  if (outcomes.some(({ errors }) => errors.length > 0)) return EXIT.usage;
  return check && outcomes.some(({ changed }) => changed) ? EXIT.failed : EXIT.ok;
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
