import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { frontMatterOf, nameOfFile, nearest, type Remember, type SourceFile } from '../dsl';
import { PACKAGE_ROOT } from '../storage/package';
import { UsageError } from './errors';
import type { Features } from './features';
import { displayPath, filesIn, projectFolders } from './folders';
import { isFlowFile } from './locations';
import { readLatest, readTextFile, type UnsavedFiles } from './text-files';
import { askForReview, isUnreviewed } from './unreviewed';
import type { Variables } from './variables';

const STDIN = 0;

/** Where flows are looked for. A `Workspace` is one. */
export interface FlowLookup {
  cwd: string;
  homePath: string;
  features: Features;
  /** They say where the user's agent files are. Default: this process's. */
  variables?: Variables;
  unsaved?: UnsavedFiles;
  remember?: Remember;
}

/** The folders of the flows that come with Tenuto. */
export function bundledFolders({ flowFolders }: Features): string[] {
  return [join(PACKAGE_ROOT, 'library/flows'), ...flowFolders];
}

/** `file` is as a compiled flow has it: absolute, or relative to the folder that it was compiled in. */
export function isBundledFile(file: string, features: Features): boolean {
  return bundledFolders(features).some((folder) => {
    const start = file.lastIndexOf(relative(PACKAGE_ROOT, folder) + sep);
    if (start < 0) return false;
    const path = join(PACKAGE_ROOT, file.slice(start));
    return path.endsWith(file.replace(/^(\.\.\/)+/, '')) && isFile(path);
  });
}

export const userFlows = (): string => join(homedir(), '.claude/workflows');

/** Where flows are looked up by name, in order. */
export function flowFolders({ cwd, features }: FlowLookup): string[] {
  return [...projectFolders(cwd, 'workflows', '.tenuto/flows'), userFlows(), ...bundledFolders(features)];
}

/** Reads a flow by its path or its name, or from standard input for `-`. */
export function readFlow(target: string, lookup: FlowLookup): SourceFile {
  const { cwd } = lookup;
  if (target === '-') return { file: '-', text: readTextFile(STDIN, 'the input') };
  const path = resolve(cwd, target);
  const named =
    isFile(path) && target.includes('.') ? undefined : findByName(target, flowFolders(lookup), lookup);
  if (named) return read(named, lookup);
  if (isFile(`${path}.flow`) && !isFile(path)) return read(`${path}.flow`, lookup);
  if (!existsSync(path)) throw notFound(target, [cwd, ...flowFolders(lookup)], cwd);
  refuseUnreviewed(lookup.homePath, path, target);
  return { file: target, text: readTextFile(path, target) };
}

/** Reads the flow that `@call:name` means in the file `caller`. */
export function readCalledFlow(name: string, caller: string, lookup: FlowLookup): SourceFile {
  const { cwd } = lookup;
  const beside = caller === '-' ? cwd : dirname(resolve(cwd, caller));
  const folders = [beside, ...flowFolders(lookup)];
  const path = findByName(name, folders, lookup);
  if (!path) throw notFound(name, folders, cwd);
  return read(path, lookup);
}

/** The targets, with each folder replaced by the flows in it. */
export function expandFolders(targets: string[], cwd: string): string[] {
  const files = targets.flatMap((target) => {
    const folder = resolve(cwd, target);
    if (!existsSync(folder) || !statSync(folder).isDirectory()) return target;
    const paths = filesIn(folder, ['**/*.flow', '.tenuto/flows/**/*.flow']);
    if (paths.length === 0) throw new UsageError(`there is no .flow file in ${target}`);
    return paths.map((path) => displayPath(path, cwd));
  });
  return [...new Set(files)];
}

function read(path: string, { cwd, homePath, unsaved }: FlowLookup): SourceFile {
  const file = displayPath(path, cwd);
  refuseUnreviewed(homePath, path, file);
  return { file, text: readLatest(path, file, unsaved) };
}

function refuseUnreviewed(home: string, path: string, shown: string): void {
  if (isUnreviewed(home, path)) throw new UsageError(askForReview(shown));
}

/** In each folder, a file of that name comes before a flow that has that name in its front matter. */
function findByName(name: string, folders: string[], { unsaved }: FlowLookup): string | undefined {
  const fileName = name.endsWith('.flow') ? name : `${name}.flow`;
  for (const folder of folders) {
    const path = resolve(folder, fileName);
    const hasName = (other: string): boolean => isFlowFile(other) && declaredName(other, unsaved) === name;
    const isThere = unsaved?.has(path) ? unsaved.get(path) !== null : isFile(path);
    const found = isThere ? path : filesIn(folder, '*.flow').find(hasName);
    if (found) return found;
  }
  return undefined;
}

function declaredName(path: string, unsaved?: UnsavedFiles): unknown {
  try {
    return frontMatterOf(readLatest(path, path, unsaved)).name;
  } catch (error) {
    // A flow that cannot be read must not hide its neighbours.
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

function notFound(target: string, folders: string[], cwd: string): UsageError {
  const isPath = target !== basename(target) || target.endsWith('.flow');
  const near = isPath ? [dirname(resolve(folders[0] ?? cwd, target))] : folders;
  const paths = near.flatMap((folder) => filesIn(folder, '*.flow'));
  const meant = nearest(nameOfFile(target), paths.map(nameOfFile));
  const problem = isPath ? `${target} does not exist` : `no flow is named \`${target}\``;
  if (meant)
    return new UsageError(
      `${problem}; did you mean \`${isPath ? join(dirname(target), `${meant}.flow`) : meant}\`?`,
    );
  return new UsageError(
    isPath
      ? problem
      : `${problem} in workflows/, .tenuto/flows/, ~/.claude/workflows/ or the bundled library`,
  );
}
