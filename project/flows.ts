import { type Compilation, compile, type SourceFile, type Surroundings } from '../dsl';
import { listAgentFiles } from './agent-files';
import { UsageError } from './errors';
import { readCalledFlow, readFlow } from './flow-files';
import { filesIn, projectFolders, shownPath } from './folders';
import { readTextFile } from './text-files';

export { listAgentFiles } from './agent-files';
export { expandFolders, flowFolders, readFlow } from './flow-files';

/** Compiles a flow by its path or its name, or from standard input for `-`. */
export function loadFlow(target: string, cwd: string, endpoints?: string[]): Compilation {
  return compile(readFlow(target, cwd), surroundingsOf(cwd, endpoints));
}

export function compileText(text: string, file: string, cwd: string, endpoints?: string[]): Compilation {
  return compile({ file, text }, surroundingsOf(cwd, endpoints));
}

/** The agent files and the library are read once, however many flows are compiled in these surroundings. */
export function surroundingsOf(cwd: string, endpoints?: string[]): Surroundings {
  return {
    endpoints,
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
