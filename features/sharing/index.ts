import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Diagnostic, Param } from '../../dsl';
import { CompileError, TenutoError, UsageError } from '../../project/errors';
import { listFlows } from '../../project/flow-list';
import { compileText } from '../../project/flows';
import { displayPath } from '../../project/folders';
import { readTextFile } from '../../project/text-files';
import type { Workspace } from '../../project/workspace';
import { digest } from '../../storage/digest';
import { download, shownUrl } from './download';
import { type Inventory, inventoryOf } from './inventory';
import { locate } from './locate';
import { LockFile, type Origin } from './lock';

export { readRegistry } from './registry';

const FILE_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]{0,79}$/u;

/** A flow from elsewhere that compiles here. */
export interface FetchedFlow extends Origin, Inventory {
  name: string;
  /** Where it would be saved. */
  file: string;
  text: string;
  description?: string;
  params: Param[];
  warnings: Diagnostic[];
  /** The file that is there now. It is `untouched` if it is as an earlier pull left it. */
  existing?: { text: string; untouched: boolean };
  /** Flows that are run by a name which would then mean this one. */
  hides: { name: string; file: string }[];
}

/** Downloads and compiles a flow, and writes nothing. Throws a `CompileError` if it does not compile. */
export async function fetchFlow(source: string, workspace: Workspace, as?: string): Promise<FetchedFlow> {
  const { cwd, settings, variables } = workspace;
  const { url, name: usual } = await locate(source, settings.registry, variables);
  const name = as?.replace(/\.flow$/, '') ?? usual;
  if (!FILE_NAME.test(name))
    throw new UsageError(`\`${name}\` cannot name a file in workflows/. Choose a plain name with --as`);
  const file = join('workflows', `${name}.flow`);
  const path = join(cwd, file);

  const text = await download(url, `the flow \`${name}\``, variables);
  const { compiled, diagnostics } = compileText(text, file, workspace);
  if (!compiled) throw new CompileError(diagnostics);

  const recorded = new LockFile(dirname(path)).read()[basename(path)];
  const present = existsSync(path) ? readTextFile(path, file) : undefined;
  const others = listFlows(workspace).filter((flow) => flow.path !== path);
  return {
    name,
    file,
    url: shownUrl(url),
    sha256: digest(text),
    text,
    description: compiled.description,
    params: compiled.params,
    ...inventoryOf(compiled),
    warnings: diagnostics,
    existing:
      present === undefined ? undefined : { text: present, untouched: digest(present) === recorded?.sha256 },
    hides: others
      .filter((flow) => flow.name === name || flow.name === compiled.name)
      .map((flow) => ({ name: flow.name, file: displayPath(flow.path, cwd) })),
  };
}

/** Saves it, in place of the file that `fetchFlow` saw, and records where it came from. */
export function saveFlow({ file, text, url, sha256, existing }: FetchedFlow, { cwd }: Workspace): void {
  const path = join(cwd, file);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: existing ? 'w' : 'wx' });
    new LockFile(dirname(path)).record(basename(path), { url, sha256 });
  } catch (error) {
    throw new TenutoError(`cannot save ${file}: ${(error as Error).message}`);
  }
}
