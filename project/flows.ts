import { type Compilation, compile, type SourceFile, type Surroundings } from '../dsl';
import { listAgentFiles } from './agent-files';
import { endpointNames } from './endpoint-names';
import { UsageError } from './errors';
import { readCalledFlow, readFlow } from './flow-files';
import { filesIn, projectFolders, shownPath } from './folders';
import { readTextFile } from './text-files';

export { listAgentFiles } from './agent-files';
export { expandFolders, flowFolders, readFlow } from './flow-files';

/** Compiles a flow by its path or its name, or from standard input for `-`. */
export function loadFlow(target: string, cwd: string, home?: string): Compilation {
  return compile(readFlow(target, cwd), surroundingsOf(cwd, home));
}

export function compileText(text: string, file: string, cwd: string, home?: string): Compilation {
  return compile({ file, text }, surroundingsOf(cwd, home));
}

/**
 * The agent files and the library are read once, however many flows are compiled in these surroundings.
 * `home` is Tenuto's, for a caller whose variables are not this process's.
 */
export function surroundingsOf(cwd: string, home?: string): Surroundings {
  return {
    endpoints: endpointNames(cwd, home),
    agentFiles: once(() => listAgentFiles(cwd)),
    library: once(() => readLibrary(cwd)),
    flow(name, caller) {
      try {
        return readCalledFlow(name, caller, cwd);
      } catch (error) {
        if (error instanceof UsageError) return { problem: error.message };
        throw error;
      }
    },
  };
}

function readLibrary(cwd: string): SourceFile[] {
  const paths = projectFolders(cwd, '.tenuto/library').flatMap((folder) => filesIn(folder, '**/*'));
  return paths.map((path) => {
    const file = shownPath(path, cwd);
    return { file, text: readTextFile(path, file) };
  });
}

function once<T>(read: () => T[]): () => T[] {
  let result: T[] | undefined;
  return () => (result ??= read());
}
