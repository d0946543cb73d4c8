import { existsSync, mkdirSync } from 'node:fs';
import { mkdir, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { glob } from 'tinyglobby';
import { findProgram } from '../../../storage/find-program';
import type { Variables } from '../../../project/variables';
import { Lock } from '../../../storage/lock';
import type { Mount } from '../confinement';
import { realPath } from '../paths';
import { cargoHome } from './cargo';
import { assignmentsIn } from './formats';
import { gradleHome, gradleInitScripts } from './jvm';
import { userConfig } from './npm';
import { type PackageSettings, textAt } from './settings';

/** Variables that move a cache, and its folder among the run's. */
const FOLDERS = {
  npm_config_cache: 'npm',
  npm_package_config_node_gyp_devdir: 'node-gyp',
  pnpm_config_cache_dir: 'pnpm-cache',
  pnpm_config_state_dir: 'pnpm-state',
  YARN_CACHE_FOLDER: 'yarn',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  UV_TOOL_DIR: 'uv-tools',
  CARGO_HOME: 'cargo',
  GOCACHE: 'go-build',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  MAVEN_USER_HOME: 'maven-wrapper',
  GRADLE_USER_HOME: 'gradle',
  COREPACK_HOME: 'corepack',
};

/** Downloads in one of the user's own caches, which the run's cache links to. */
interface Seed {
  /** A project that has none of these files is spared the time. */
  marks: string[];
  from: string;
  to: string;
  patterns: string[];
}

/** The run's own caches. Nothing outside a sandbox reads them, and nothing that is installed points into them. */
export class Caches {
  constructor(
    readonly path: string,
    private readonly settings: PackageSettings,
  ) {}

  /**
   * Fills them before the run's first command. `npmContent` is shared between runs, which is safe since npm checks
   * each file in it against the digest that it is named by.
   */
  async prepare(npmContent?: string): Promise<void> {
    if (existsSync(this.path)) return;
    await Lock.during(`${this.path}.lock`, async () => {
      if (existsSync(this.path)) return;
      const draft = `${this.path}.draft`;
      await rm(draft, { recursive: true, force: true });
      await mkdir(draft);
      if (npmContent) await link(npmContent, join(draft, 'npm', '_cacache', 'content-v2'));
      for (const { from, to, patterns } of this.seeds().filter(({ marks }) => this.projectHas(marks))) {
        const names = await glob(patterns, { cwd: from, onlyFiles: false, expandDirectories: false });
        await Promise.all(names.map((name) => link(join(from, name), join(draft, to, name))));
      }
      await this.copySettings(draft);
      await rename(draft, this.path);
    });
  }

  variables(): Variables {
    const { home, shell } = this.settings.where;
    const gradleCache = join(gradleHome(this.settings), 'caches');
    // Maven 3.9 and later read the user's repository behind the run's.
    const maven = `-Dmaven.repo.local=${join(this.path, 'maven')} -Dmaven.repo.local.tail=${join(home, '.m2', 'repository')}`;
    return {
      ...Object.fromEntries(Object.entries(FOLDERS).map(([name, folder]) => [name, join(this.path, folder)])),
      UV_LINK_MODE: 'copy',
      MAVEN_OPTS: `${shell.MAVEN_OPTS ?? ''} ${maven}`.trim(),
      ...(existsSync(join(gradleCache, 'modules-2')) && { GRADLE_RO_DEP_CACHE: gradleCache }),
    };
  }

  /**
   * pnpm notes its store's path in `node_modules`, and refuses to go on with another. So on Linux the run's store
   * appears in the place of the user's.
   */
  pnpmStore(): { variables: Variables; mounts: Mount[] } {
    const isProjects = this.projectHas(['pnpm-lock.yaml', 'pnpm-workspace.yaml']);
    if (!isProjects && !findProgram('pnpm', this.settings.where.shell)) return { variables: {}, mounts: [] };
    const own = `${this.path}-pnpm`;
    const usual = this.usualPnpmStore();
    const isMounted =
      process.platform === 'linux' && this.settings.isTrusted(usual) && canMake(usual) && canMake(own);
    const store = isMounted ? usual : join(this.path, 'pnpm');
    return {
      variables: {
        pnpm_config_store_dir: store,
        pnpm_config_package_import_method: 'clone-or-copy',
        pnpm_config_enable_global_virtual_store: 'false',
        // For pnpm 10 and earlier. npm warns about it.
        ...(isProjects && { npm_config_store_dir: store }),
      },
      mounts: isMounted ? [{ from: own, to: realPath(usual), access: 'write' }] : [],
    };
  }

  private usualPnpmStore(): string {
    const { settings } = this;
    const { home, shell } = settings.where;
    const files = [
      userConfig(settings),
      ...['rc', 'config.yaml'].map((name) => join(settings.configHome, 'pnpm', name)),
    ];
    const inFile = files
      .filter((path) => settings.isTrusted(path))
      .flatMap((path) => assignmentsIn(textAt(path)))
      .findLast(([key]) => /^store-?dir$/i.test(key))?.[1];
    const named = (shell.pnpm_config_store_dir ?? shell.npm_config_store_dir ?? inFile)?.replace(
      /^~(?=\/)/,
      home,
    );
    const data = shell.PNPM_HOME || join(shell.XDG_DATA_HOME || join(home, '.local', 'share'), 'pnpm');
    return named?.startsWith('/') ? named : join(data, 'store');
  }

  private seeds(): Seed[] {
    const { home, shell } = this.settings.where;
    const goModules = shell.GOMODCACHE || join(shell.GOPATH?.split(':')[0] || join(home, 'go'), 'pkg', 'mod');
    const corepack =
      shell.COREPACK_HOME || join(shell.XDG_CACHE_HOME || join(home, '.cache'), 'node', 'corepack');
    return [
      {
        marks: ['Cargo.toml'],
        from: cargoHome(this.settings),
        to: 'cargo',
        patterns: ['registry/cache/*/*.crate'],
      },
      {
        marks: ['go.mod', 'go.work'],
        from: goModules,
        to: FOLDERS.GOMODCACHE,
        patterns: ['cache/download/**/@v/*.{info,mod,zip,ziphash}'],
      },
      {
        marks: ['gradlew'],
        from: gradleHome(this.settings),
        to: 'gradle',
        patterns: ['wrapper/dists/*/*/!(*.lck)'],
      },
      {
        marks: ['mvnw'],
        from: join(home, '.m2'),
        to: FOLDERS.MAVEN_USER_HOME,
        patterns: ['wrapper/dists/*/*'],
      },
      { marks: ['.'], from: corepack, to: 'corepack', patterns: ['v1/*/*', 'lastKnownGood.json'] },
    ];
  }

  /** Cargo and Gradle keep their settings in the same folder as their caches. */
  private async copySettings(draft: string): Promise<void> {
    const { settings } = this;
    const homes = [
      { from: cargoHome(settings), to: 'cargo', names: ['config', 'config.toml'] },
      {
        from: gradleHome(settings),
        to: 'gradle',
        names: ['gradle.properties', ...gradleInitScripts(settings)],
      },
    ];
    for (const { from, to, names } of homes) {
      for (const name of names) {
        const file = settings.files.find(({ path }) => path === realPath(join(from, name)));
        if (!file) continue;
        await mkdir(dirname(join(draft, to, name)), { recursive: true });
        await writeFile(join(draft, to, name), file.text);
      }
    }
  }

  private projectHas(names: string[]): boolean {
    return this.settings.where.roots.some((root) => names.some((name) => existsSync(join(root, name))));
  }
}

async function link(target: string, path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await symlink(target, path.replace(/\/$/, ''));
}

/** A container's home may be read-only. */
function canMake(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    return true;
  } catch {
    return false;
  }
}
