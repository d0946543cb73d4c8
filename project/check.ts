import { existsSync } from 'node:fs';
import { compile, type CompilerHost, type Diagnostic } from '../dsl';
import type { CompiledFlow } from '../dsl/compiled-flow';
import { UsageError } from './errors';
import { readFlow } from './flow-files';
import { compilerHost } from './flows';
import { modelSlips } from './model-names';
import { settingsFiles } from './settings/files';
import { readTextFile } from './text-files';
import type { Workspace } from './workspace';

/** The problems of all these flows. Those of a flow that several of them call are listed once. */
export function checkFlows(targets: string[], workspace: Workspace): Diagnostic[] {
  const host = compilerHost(workspace);
  const all = targets.flatMap((target) => checkFlow(target, workspace, host));
  return [
    ...new Map(all.map((one) => [`${one.line}:${one.column} ${one.file} ${one.message}`, one])).values(),
  ];
}

/** A file that cannot be read, as one problem among those of other files. */
export function unreadable(file: string, { message }: UsageError): Diagnostic {
  return { kind: 'unreadable', severity: 'error', file, line: 1, column: 1, message };
}

function checkFlow(target: string, workspace: Workspace, host: CompilerHost): Diagnostic[] {
  try {
    const { compiled, diagnostics } = compile(readFlow(target, workspace), host);
    return [...diagnostics, ...(compiled ? misspeltModels(compiled, workspace) : [])];
  } catch (error) {
    if (error instanceof UsageError) return [unreadable(target, error)];
    throw error;
  }
}

export function misspeltModels(flow: CompiledFlow, workspace: Workspace): Diagnostic[] {
  try {
    // Loading the settings is slow, so it is done only if a word in the flow or in them looks like a slip.
    if (modelSlips(flow, {}, { fallbackModels: wordsInSettings(workspace) }).length === 0) return [];
    const slips = modelSlips(flow, {}, workspace.settings);
    return slips.map(({ at, ...slip }) => ({ kind: 'unknown-model', severity: 'error', ...at, ...slip }));
  } catch (error) {
    // Settings that are not valid are no fault of the flow's. A run reports them.
    if (error instanceof UsageError) return [];
    throw error;
  }
}

function wordsInSettings({ project, homePath, variables }: Workspace): string[] {
  const files = settingsFiles(project, homePath).filter(existsSync);
  const values = Object.entries(variables).flatMap(
    ([name, value]) => (name.startsWith('TENUTO_') && value) || [],
  );
  return [...files.map((path) => readTextFile(path, path)), ...values].flatMap(
    (text) => text.match(/[\w.-]+/g) ?? [],
  );
}
