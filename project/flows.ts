import { type Compilation, compile, type CompiledFlow, type CompilerHost, type SourceFile } from '../dsl';
import { listAgentFiles } from './agents/read';
import { CompileError, UsageError } from './errors';
import { type FlowLookup, readCalledFlow, readFlow } from './flow-files';
import { displayPath, filesIn, projectFolders } from './folders';
import { endpointNames } from './settings/endpoint-names';
import { readLatest } from './text-files';

/** Compiles a flow by its path or its name, or from standard input for `-`. */
export function loadFlow(target: string, lookup: FlowLookup): Compilation {
  return compile(readFlow(target, lookup), compilerHost(lookup));
}

export function compileText(text: string, file: string, lookup: FlowLookup): Compilation {
  return compile({ file, text }, compilerHost(lookup));
}

/** A file or a flow's name; flow text; or a flow that is compiled already. */
export type FlowSource = string | { text: string; name?: string } | CompiledFlow;

/** Throws a `CompileError` if it does not compile. */
export function compileSource(flow: FlowSource, lookup: FlowLookup): CompiledFlow {
  if (typeof flow === 'object' && 'version' in flow) return flow;
  const { compiled, diagnostics } =
    typeof flow === 'string'
      ? loadFlow(flow, lookup)
      : compileText(flow.text, `${flow.name ?? 'flow'}.flow`, lookup);
  if (!compiled) throw new CompileError(diagnostics);
  return compiled;
}

/** The agent files and the library are read once, however many flows are compiled with this host. */
export function compilerHost(lookup: FlowLookup): CompilerHost {
  const { cwd, homePath, features, remember } = lookup;
  return {
    endpoints: endpointNames(cwd, homePath),
    remember,
    operations: () => features.operations(),
    agentFiles: once(() =>
      listAgentFiles(
        cwd,
        lookup.variables ?? { CLAUDE_CONFIG_DIR: process.env.CLAUDE_CONFIG_DIR ?? '' },
        lookup,
      ),
    ),
    library: once(() => readLibrary(lookup)),
    flow(name, caller) {
      try {
        return readCalledFlow(name, caller, lookup);
      } catch (error) {
        if (error instanceof UsageError) return { problem: error.message };
        throw error;
      }
    },
  };
}

function readLibrary({ cwd, unsaved }: FlowLookup): SourceFile[] {
  const paths = projectFolders(cwd, '.tenuto/library').flatMap((folder) => filesIn(folder, '**/*'));
  return paths.map((path) => {
    const file = displayPath(path, cwd);
    return { file, text: readLatest(path, file, unsaved) };
  });
}

function once<T>(read: () => T[]): () => T[] {
  let result: T[] | undefined;
  return () => (result ??= read());
}
