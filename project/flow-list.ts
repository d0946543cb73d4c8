import { basename } from 'node:path';
import {
  compile,
  type CompilerHost,
  frontMatterOf,
  isError,
  listErrors,
  nameOfFile,
  type Param,
} from '../dsl';
import { UsageError } from './errors';
import { bundledFolders, flowFolders, type FlowLookup, userFlows } from './flow-files';
import { compilerHost } from './flows';
import { displayPath, filesIn } from './folders';
import { readTextFile } from './text-files';

export const WEIGHTS = ['light', 'medium', 'heavy'] as const;

export interface FlowInfo {
  /** What `tenuto run` takes. */
  name: string;
  description: string;
  params: Param[];
  origin: 'project' | 'user' | 'bundled';
  /** Absolute. */
  path: string;
  text: string;
  /** How much time, money and attention a run takes, if the front matter says. */
  weight?: (typeof WEIGHTS)[number];
  /** Why it cannot run: its first error. */
  problem?: string;
}

/** Every flow that a name can mean, in the order of look-up. One that is hidden by another is left out. */
export function listFlows(lookup: FlowLookup): FlowInfo[] {
  const host = compilerHost(lookup);
  const taken = new Set<string>();
  const claim = (name: string): boolean => !taken.has(name) && Boolean(taken.add(name));
  const listFolder = (folder: string, origin: FlowInfo['origin']): FlowInfo[] => {
    const paths = filesIn(folder, '*.flow');
    // As in the look-up, a file's name wins over a neighbour's front matter.
    const foundByFile = new Set(paths.filter((path) => claim(nameOfFile(path))));
    return paths.flatMap((path) => {
      const flow = describe(path, origin, lookup.cwd, host);
      if (claim(flow.name)) return flow;
      return foundByFile.has(path) ? { ...flow, name: nameOfFile(path) } : [];
    });
  };
  const bundled = bundledFolders(lookup.features);
  const own = [...new Set(flowFolders(lookup))].filter((folder) => !bundled.includes(folder));
  const fileOf = ({ path }: FlowInfo): string => basename(path);
  return [
    ...own.flatMap((folder) => listFolder(folder, folder === userFlows() ? 'user' : 'project')),
    // To a user they are one library.
    ...bundled
      .flatMap((folder) => listFolder(folder, 'bundled'))
      .sort((left, right) => (fileOf(left) < fileOf(right) ? -1 : 1)),
  ];
}

function describe(path: string, origin: FlowInfo['origin'], cwd: string, host: CompilerHost): FlowInfo {
  const known = { name: nameOfFile(path), description: '', params: [], origin, path };
  const file = displayPath(path, cwd);
  try {
    const text = readTextFile(path, file);
    const { compiled, diagnostics } = compile({ file, text }, host);
    const weight = WEIGHTS.find((one) => one === String(frontMatterOf(text).weight).toLowerCase());
    const error = diagnostics.find(isError);
    const { name, description = '', params } = compiled ?? known;
    return {
      ...known,
      name,
      description,
      params: params.map((param) =>
        param.secret && param.default ? { ...param, default: '[secret]' } : param,
      ),
      text,
      weight,
      problem: error && listErrors([error]),
    };
  } catch (error) {
    if (error instanceof UsageError) return { ...known, text: '', problem: error.message };
    throw error;
  }
}
