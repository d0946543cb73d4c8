import picomatch from 'picomatch';
import { z } from 'zod';
import { folderOf, foldersAbove, isIn, join, nameOf, remembered, type Tree } from './tree';

const texts = z.array(z.string()).optional().catch(undefined);
const text = z.string().optional().catch(undefined);

const configSchema = z.object({
  extends: z.union([z.string(), z.array(z.string())]).catch([]),
  references: z.array(z.object({ path: z.string() })).catch([]),
  files: texts,
  include: texts,
  exclude: texts,
  compilerOptions: z
    .object({
      baseUrl: text,
      outDir: text,
      rootDir: text,
      rootDirs: texts,
      customConditions: texts,
      paths: z.record(z.string(), z.array(z.string())).optional().catch(undefined),
    })
    .catch({}),
});

/** Its paths start at the project's root, but for those in `paths`, which start at `baseUrl` or else `pathsFolder`. */
export interface TsConfig {
  baseUrl?: string;
  paths?: Record<string, string[]>;
  pathsFolder?: string;
  outDir?: string;
  rootDir?: string;
  rootDirs?: string[];
  customConditions?: string[];
  files?: string[];
  include?: string[];
  exclude?: string[];
  references?: string[];
}

const CONFIG_DIR = '${configDir}';

export class TsConfigs {
  constructor(
    private readonly tree: Tree,
    /** Finds a file of one of the project's own packages. */
    private readonly inPackage: (from: string, name: string) => string | undefined,
  ) {}

  readonly at = remembered((path) => this.load(path, folderOf(path), []));

  /** As an editor chooses: the nearest one that takes the file in, or else simply the nearest. */
  readonly governing = remembered((file): TsConfig => {
    const candidates = foldersAbove(file).flatMap(this.inFolder);
    const chosen = candidates.find((path) => this.coverOf(path)(file)) ?? candidates[0];
    return chosen ? this.at(chosen) : {};
  });

  private readonly inFolder = remembered((folder) => {
    const usual = ['tsconfig.json', 'jsconfig.json'].map((name) => join(folder, name)).filter(this.tree.has);
    const others = this.tree.directlyIn(folder).filter((path) => /^tsconfig\..+\.json$/.test(nameOf(path)));
    return [...usual, ...usual.flatMap((path) => this.at(path).references ?? []), ...others];
  });

  private readonly coverOf = remembered((path): ((file: string) => boolean) => {
    const { files, include = files ? [] : [folderOf(path)], exclude = [] } = this.at(path);
    const [isIncluded, isExcluded] = [matcher(include), matcher(exclude)];
    return (file) => Boolean(files?.includes(file)) || (isIncluded(file) && !isExcluded(file));
  });

  private load(path: string, leaf: string, visited: string[]): TsConfig {
    const config = visited.includes(path) ? undefined : this.tree.manifest(path, configSchema);
    if (!config) return {};
    const folder = folderOf(path);
    const place = (name: string): string =>
      name.startsWith(CONFIG_DIR) ? join(leaf, name.slice(CONFIG_DIR.length)) : join(folder, name);
    const { baseUrl, outDir, rootDir, rootDirs, paths, customConditions } = config.compilerOptions;
    // A leading slash marks a target that starts at the project's root.
    const targets = Object.entries(paths ?? {}).map(([pattern, names]): [string, string[]] => [
      pattern,
      names.map((name) => (name.startsWith(CONFIG_DIR) ? `/${place(name)}` : name)),
    ]);
    const own: TsConfig = {
      baseUrl: baseUrl === undefined ? undefined : place(baseUrl),
      outDir: outDir && place(outDir),
      rootDir: rootDir && place(rootDir),
      rootDirs: rootDirs?.map(place),
      customConditions,
      paths: paths && Object.fromEntries(targets),
      pathsFolder: paths && folder,
      files: config.files?.map(place),
      include: config.include?.map(place),
      exclude: config.exclude?.map(place),
      references: config.references.flatMap((one) => this.fileAt(place(one.path)) ?? []),
    };
    const inherited = [config.extends].flat().flatMap((name) => {
      const base = this.fileAt(name.startsWith('.') ? place(name) : this.inPackage(path, name));
      return base ? Object.entries(this.load(base, leaf, [...visited, path])) : [];
    });
    return Object.fromEntries([
      ...inherited,
      ...Object.entries(own).filter(([, value]) => value !== undefined),
    ]);
  }

  private fileAt(path: string | undefined): string | undefined {
    return path && [path, `${path}.json`, join(path, 'tsconfig.json')].find(this.tree.has);
  }
}

function matcher(patterns: string[]): (file: string) => boolean {
  const globs = patterns.filter((pattern) => /[*?]/.test(pattern));
  const matches = picomatch([...globs, ...globs.map((glob) => `${glob}/**`)], { dot: true });
  return (file) => patterns.some((pattern) => isIn(file, pattern)) || matches(file);
}
