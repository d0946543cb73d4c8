import { dirname, join, relative, resolve, sep } from 'node:path';
import { instructionsFrom, instructionsOpening } from '../../protocol/tags';
import { absolute, ancestorsOf, isWithin } from '../sandbox/paths';
import { matching, splitGlobs } from './globs';
import { Markdown, readImports } from './markdown';
import type { ProjectFiles, TextFile } from './project-files';

const CODEX_FILES = ['AGENTS.override.md', 'AGENTS.md'];
const MAX_HOPS = 4;
const MAX_IMPORTS = 200;
/** Of what is loaded at one time. */
const MAX_CHARS = 200_000;
const MAX_UNSHOWN = 50;

/** Whose files these are decides what they may import. */
interface Origin {
  owner: 'user' | 'local' | 'project';
  folder: string;
  scope?: string;
}

/** Gathers instruction files, each once, with what they import. */
export class Instructions {
  private readonly blocks: string[] = [];
  private readonly unshown: string[] = [];
  private readonly seen = new Set<string>();
  private room = MAX_CHARS;

  /** `given` is what Tenuto has told the agent so far. */
  constructor(
    private readonly files: ProjectFiles,
    private readonly given: string[] = [],
  ) {}

  get text(): string {
    const unshown = this.unshown.slice(0, MAX_UNSHOWN).join('\n');
    const rest =
      unshown &&
      instructionsFrom('', `There was no room for these. Read those that bear on your task:\n${unshown}`);
    return [...this.blocks, rest].filter(Boolean).join('\n\n');
  }

  /** What holds wherever the agent works, from the most general to the nearest. */
  async addStanding(): Promise<this> {
    const { home, config, codexConfig, folders } = this.files;
    const user: Origin = { owner: 'user', folder: home };
    await this.addMain(
      [join(config, 'CLAUDE.md')],
      CODEX_FILES.map((name) => join(codexConfig, name)),
      user,
    );
    await this.addRules(user);
    for (const folder of folders) await this.addFolder({ owner: 'project', folder });
    return this;
  }

  /** Only the project's `CLAUDE.md` or `AGENTS.md`. The user's own files were not written for another maker's program. */
  async addShared(): Promise<this> {
    const { root, folders } = this.files;
    for (const folder of folders.filter((one) => isWithin(one, root)))
      await this.addProjectMain({ owner: 'project', folder });
    return this;
  }

  /** The files of the subfolders that these paths lie in, and the rules that name them. */
  async addReached(reached: string[]): Promise<this> {
    const { home, root, folders } = this.files;
    const paths = reached.filter((path) => isWithin(path, root));
    if (paths.length === 0) return this;
    // A package's notes are for its own authors.
    const subfolders = [...new Set(paths.flatMap((path) => ancestorsOf(path).reverse()))].filter(
      (folder) => isWithin(folder, root) && !folders.includes(folder) && !isInPackage(relative(root, folder)),
    );
    for (const folder of subfolders) await this.addFolder({ owner: 'project', folder, scope: folder + sep });

    const origins = [...folders, ...subfolders].map((folder): Origin => ({ owner: 'project', folder }));
    const rules = [];
    for (const origin of [{ owner: 'user', folder: home } satisfies Origin, ...origins]) {
      const base = origin.owner === 'project' && isWithin(origin.folder, root) ? origin.folder : root;
      const below = paths.filter((path) => isWithin(path, base)).map((path) => relative(base, path));
      for (const rule of await this.rulesOf(origin)) rules.push({ ...rule, origin, paths: below });
    }
    for (const { file, globs, origin } of matching(rules.filter(({ globs }) => globs.length > 0)))
      await this.add(file, { ...origin, scope: globs.join(', ') });
    return this;
  }

  private async addFolder(origin: Origin): Promise<void> {
    await this.addProjectMain(origin);
    await this.addRules(origin);
    const local = await this.open(join(origin.folder, 'CLAUDE.local.md'), origin);
    if (local) await this.add(local, { ...origin, owner: 'local' });
  }

  private addProjectMain(origin: Origin): Promise<void> {
    return this.addMain(['CLAUDE.md', ...this.inSettings(origin, 'CLAUDE.md')], CODEX_FILES, origin);
  }

  /** All of Claude Code's files, or else the first of Codex's. Where there are both, they mostly say the same. */
  private async addMain(claudes: string[], codexs: string[], origin: Origin): Promise<void> {
    const open = async (names: string[]): Promise<TextFile[]> => {
      const files = await Promise.all(names.map((name) => this.open(resolve(origin.folder, name), origin)));
      return files.filter((file) => file !== undefined);
    };
    const found = await open(claudes);
    for (const file of found.length > 0 ? found : (await open(codexs)).slice(0, 1))
      await this.add(file, origin);
  }

  private async addRules(origin: Origin): Promise<void> {
    for (const { file, globs } of await this.rulesOf(origin))
      if (globs.length === 0) await this.add(file, origin);
  }

  private async rulesOf(origin: Origin): Promise<{ file: TextFile; globs: string[] }[]> {
    const rules = [];
    const folders = this.inSettings(origin, 'rules');
    for (const path of folders.flatMap((folder) => this.files.markdownIn(folder))) {
      const file = await this.open(path, origin);
      if (file) rules.push({ file, globs: splitGlobs(new Markdown(file.text).values('paths')) });
    }
    return rules;
  }

  /** The home may be one of the project's folders, but its `.claude` is the user's. */
  private inSettings({ owner, folder }: Origin, name: string): string[] {
    if (owner === 'user') return [join(this.files.config, name)];
    return folder === this.files.home ? [] : [join(folder, '.claude', name)];
  }

  private async open(path: string, { owner }: Origin): Promise<TextFile | undefined> {
    const file = await this.files.read(path, owner === 'user');
    if (!file?.text.trim()) return undefined;
    const isMarkdown = /\.md[cx]?$/i.test(file.path);
    return isMarkdown || (await this.files.isInProject(file.path))
      ? file
      : this.files.leaveOut(path, 'it leads out of the project, to a file that is not Markdown');
  }

  private async add(file: TextFile, origin: Origin, hops = 0): Promise<void> {
    const { path } = file;
    const opening = instructionsOpening(path);
    if (this.seen.has(path) || this.given.some((text) => text.includes(opening))) return;
    this.seen.add(path);
    if (file.text.length > this.room) {
      this.files.leaveOut(path, `instructions are limited to ${MAX_CHARS} characters`);
      return void this.unshown.push(path);
    }
    // In code, `@` and `---` mean something else.
    const isProse = /(\.(md[cx]?|markdown|txt)|\/[^./]+)$/i.test(path);
    const { text, imports } = isProse ? readImports(new Markdown(file.text).body) : { ...file, imports: [] };
    const block = instructionsFrom(path, text, origin.scope);
    this.room -= block.length;
    this.blocks.push(block);
    for (const written of imports.slice(0, MAX_IMPORTS)) {
      const imported = await this.findImport(written, path, origin);
      if (!imported || this.seen.has(imported.path)) continue;
      if (hops < MAX_HOPS) await this.add(imported, origin, hops + 1);
      else this.files.leaveOut(imported.path, `imports go only ${MAX_HOPS} deep`);
    }
  }

  /** What names no file, such as `@types/node`, is only text. */
  private async findImport(written: string, from: string, origin: Origin): Promise<TextFile | undefined> {
    const { files } = this;
    const read = (name: string): Promise<TextFile | undefined> =>
      files.read(absolute(name, dirname(from), files.home), origin.owner === 'user');
    const file = (await read(written)) ?? (await read(written.replace(/[.,;:!?)]{1,4}$/, '')));
    if (!file || origin.owner !== 'project' || (await files.isInProject(file.path))) return file;
    // A file above the project, or one that a link brought in, may import what lies beside it.
    if (!(await files.isInProject(from)) && isWithin(file.path, dirname(from))) return file;
    return files.leaveOut(file.path, `${from} imports it from outside the project. Name it in allow.read`);
  }
}

function isInPackage(path: string): boolean {
  return path.split(sep).some((name) => ['node_modules', 'site-packages', '.git'].includes(name));
}
