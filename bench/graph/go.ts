import { execFileSync } from 'node:child_process';
import { dirname, join, relative } from 'node:path';
import { edge, type Truth } from './compiler';

interface Package {
  ImportPath: string;
  Dir: string;
  GoFiles?: string[];
  CgoFiles?: string[];
  TestGoFiles?: string[];
  XTestGoFiles?: string[];
  Imports?: string[];
  TestImports?: string[];
  XTestImports?: string[];
}

/** `go list` knows imports by package, so an edge goes from a folder to each file of the package that it imports. */
export function goTruth(root: string): Truth {
  const output = execFileSync('go', ['list', '-e', '-json', './...'], {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    // The repository's own packages are found without its dependencies.
    env: { ...process.env, GOPROXY: 'off', GOTOOLCHAIN: 'local' },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const packages = JSON.parse(`[${output.replace(/^}\n{/gm, '},{')}]`) as Package[];
  const pathsIn = ({ Dir }: Package, ...lists: (string[] | undefined)[]): string[] =>
    lists.flatMap((names = []) => names.map((name) => relative(root, join(Dir, name))));
  const exported = new Map(packages.map((one) => [one.ImportPath, pathsIn(one, one.GoFiles, one.CgoFiles)]));
  const imports = packages.flatMap(({ Dir, Imports = [], TestImports = [], XTestImports = [] }) =>
    [...Imports, ...TestImports, ...XTestImports]
      .flatMap((name) => exported.get(name) ?? [])
      .map((file) => edge(relative(root, Dir) || '.', file)),
  );
  const tests = packages.flatMap((one) => pathsIn(one, one.TestGoFiles, one.XTestGoFiles));
  return {
    files: new Set([...exported.values(), tests].flat()),
    imports: new Set(imports),
    importer: dirname,
  };
}
