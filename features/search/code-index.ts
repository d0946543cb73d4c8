import { existsSync, statSync } from 'node:fs';
import { absolute, realPath } from '../../activities/sandbox/paths';
import { userHome } from '../../activities/sandbox/policy';
import { UsageError } from '../../project/errors';
import type { Settings } from '../../project/settings/schema';
import type { Variables } from '../../project/variables';
import { Background, downloadVariables } from './background';
import { LocalModel, type ModelSource, type ModelState } from './embeddings/model-source';
import type { Site } from './files/hidden';
import type { Facts } from './graph/facts';
import { inSlices } from './in-slices';
import { meaningOf } from './meaning';
import { find, type Request, type SearchHit } from './ranking/find';
import { parseQuery } from './ranking/query';
import { MODES, type SearchMode } from './ranking/rank';
import { isDamage } from './store/database';
import type { IndexedFile, Watching } from './store/folder';
import { databaseIn, indexFolderOf } from './store/location';
import { OpenIndex } from './store/open-index';

const DEFAULT_LIMIT = 10;
/** Fewer files than this are not worth a process. They are parsed when a search needs them. */
const MIN_BACKGROUND_FILES = 50;
const NO_WORDS = 'The query has no word to search for. For punctuation or a very long string, use `grep`.';

/** A `Workspace` is one. Its variables and settings are read anew for each call. */
export interface IndexPlace {
  project: string;
  homePath: string;
  variables: Variables;
  settings: Pick<Settings, 'searchModel'>;
}

export interface IndexOptions {
  /** The folder to search, if it is a worktree's copy of the project. */
  root?: string;
  /** With `false`, no process is started to parse and embed the rest. */
  background?: boolean;
  /** In place of the model that the settings name. */
  model?: ModelSource;
}

export interface ViewOptions extends Watching {
  /** Hides more files from this call. It gets paths from the root. */
  isHidden?: (path: string) => boolean;
}

export interface SearchOptions extends ViewOptions {
  /** Default: `hybrid`. */
  mode?: SearchMode;
  /** Default: 10. */
  limit?: number;
}

export interface SearchResult {
  hits: SearchHit[];
  /** The mode that was used. It is `text` while there is no model. */
  mode: SearchMode;
  /** A sentence for the person, if the search was less than what was asked for. */
  notice?: string;
}

export interface IndexStatus {
  root: string;
  /** The database, which all worktrees of a repository share. Null if this folder has no index. */
  path: string | null;
  bytes: number;
  files: number;
  /** How many of the files are. */
  parsed: number;
  embedded: number;
  model: Omit<ModelState, 'id'>;
  /** Whether a process is parsing or embedding in the background. */
  isWorking: boolean;
}

/** Searches one folder. Keep it between calls, since it caches. It holds no lock while it is idle. */
export class CodeIndex {
  readonly root: string;
  private readonly background: Background;
  private opened?: OpenIndex;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly place: IndexPlace,
    private readonly options: IndexOptions = {},
  ) {
    this.root = realPath(options.root ?? place.project);
    this.background = new Background(place.homePath);
  }

  /** Brings the index up to date first. */
  async search(text: string, options: SearchOptions = {}): Promise<SearchResult> {
    const { mode = 'hybrid', limit = DEFAULT_LIMIT } = options;
    if (!MODES.includes(mode)) throw new UsageError(`the mode must be one of ${MODES.join(', ')}`);
    if (!Number.isInteger(limit) || limit < 1)
      throw new UsageError('the limit must be a whole number above 0');
    const query = parseQuery(text);
    if (query.concepts.length === 0) return { hits: [], mode, notice: NO_WORDS };
    return this.using(async (index) => {
      const site = this.site();
      const files = await this.current(index, site, options);
      const request = { ...options, query, mode, limit };
      const { meaning, notice, isBehind } = await meaningOf(index, files, this.model(site), request);
      const used = meaning ? mode : 'text';
      const asked: Request = { ...request, mode: used, meaning };
      let hits = await find(index, files, asked);
      if (index.folder.isOutdated) hits = await find(index, await this.current(index, site, options), asked);
      if (hits.length === 0) index.store.checkIfQuick();
      const hasWork = isBehind || (!meaning && index.parses.missing(files).length >= MIN_BACKGROUND_FILES);
      const job = { root: this.root, model: isBehind ? this.modelSetting(site) : 'off' };
      if (hasWork && this.options.background !== false)
        await this.background.add(job, downloadVariables(site));
      return { hits, mode: used, notice };
    });
  }

  /** Brings the index up to date, and lists its files. */
  update(options: ViewOptions = {}): Promise<IndexedFile[]> {
    return this.using((index) => this.current(index, this.site(), options));
  }

  /** What the graph keeps of these files, by their hashes. It parses those that have not been. */
  facts(files: IndexedFile[], watching: Watching = {}): Promise<Map<string, Facts>> {
    return this.using(async (index, isRebuilt) => {
      if (isRebuilt) await index.folder.update(this.site(), watching);
      const wanted = new Set(files.map(({ hash }) => hash));
      const known = index.folder.files().filter(({ hash }) => wanted.has(hash));
      await index.parses.ensure(known, watching);
      const byHash = new Map<string, Facts>();
      await inSlices(wanted, (hash) => {
        const facts = index.parses.facts(hash);
        if (facts) byHash.set(hash, facts);
      });
      return byHash;
    });
  }

  /** Does all the work now: it reads, parses and embeds every file. A missing model shows in the status. */
  async build(watching: Watching = {}): Promise<IndexStatus> {
    this.background.remove(this.root);
    let problem: string | undefined;
    await this.using(async (index) => {
      index.store.check();
      const site = this.site();
      const files = await this.current(index, site, watching);
      await index.parses.ensure(files, watching);
      const model = this.model(site);
      if (model.state().state === 'off') return;
      const embedder = await model.load(watching).catch((error: Error) => void (problem = error.message));
      watching.signal?.throwIfAborted();
      if (embedder) await index.embeddings(embedder.id).ensure(files, embedder, watching);
    });
    const status = await this.status();
    return problem ? { ...status, model: { ...status.model, state: 'failed', problem } } : status;
  }

  /** Whether a search by meaning would first fetch the model. */
  needsDownload(): boolean {
    return this.model(this.site()).state().state === 'absent';
  }

  /** As of the last update. It makes no index. */
  async status(): Promise<IndexStatus> {
    const { root } = this;
    const { id, ...model } = this.model(this.site()).state();
    const isWorking = this.background.isWorkingOn(root);
    const none = { root, path: null, bytes: 0, files: 0, parsed: 0, embedded: 0, model, isWorking };
    if (!this.exists()) return none;
    return this.using((index) => {
      if (!index.store.roots().includes(root)) return none;
      const { file } = index.store.db;
      const files = index.folder.files();
      const sizes = [file, `${file}-wal`].map((one) => statSync(one, { throwIfNoEntry: false })?.size ?? 0);
      return {
        ...none,
        path: file,
        bytes: sizes.reduce((sum, size) => sum + size),
        files: files.length,
        parsed: files.length - index.parses.missing(files).length,
        embedded: id ? files.length - index.embeddings(id).missing(files).length : 0,
      };
    });
  }

  /** What other worktrees need is kept, unless `whole` is set. Gives whether there was an index. */
  async remove({ whole = false } = {}): Promise<boolean> {
    this.background.remove(this.root);
    if (!this.exists()) return false;
    const existed = await this.using(({ store }) =>
      store.updating(async () => {
        const roots = store.roots();
        if (whole || roots.every((root) => root === this.root)) await store.discard();
        else store.eraseFolder(this.root);
        return roots.includes(this.root);
      }),
    );
    await this.close();
    return existed;
  }

  /** The next call opens it again. */
  close(): Promise<void> {
    return this.inTurn(() => this.disconnect());
  }

  private async current(index: OpenIndex, site: Site, options: ViewOptions): Promise<IndexedFile[]> {
    const { isHidden } = options;
    if (!existsSync(this.root)) throw new UsageError(`the folder ${this.root} does not exist`);
    await index.folder.update(site, options, isHidden);
    const files = index.folder.files();
    return isHidden ? files.filter(({ path }) => !isHidden(path)) : files;
  }

  /** If the index turns out to be damaged, it is made anew and `work` runs again. */
  private using<T>(work: (index: OpenIndex, isRebuilt: boolean) => T | Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      for (let attempt = 0; ; attempt++) {
        if (!this.opened?.store.db.isCurrent) this.disconnect();
        const index = (this.opened ??= await OpenIndex.open(this.place.homePath, this.root));
        try {
          return await work(index, attempt > 0);
        } catch (error) {
          if (!isDamage(error) || attempt === 2) throw error;
          await index.store.discard();
        }
      }
    });
  }

  private inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private disconnect(): void {
    this.opened?.folder.close();
    this.opened?.store.db.close();
    this.opened = undefined;
  }

  private exists(): boolean {
    return existsSync(databaseIn(indexFolderOf(this.place.homePath, this.root)));
  }

  private site(): Site {
    const { project, homePath, variables } = this.place;
    return { root: this.root, project: realPath(project), homePath, variables };
  }

  private model(site: Site): ModelSource {
    return (
      this.options.model ?? new LocalModel(site.homePath, this.modelSetting(site), downloadVariables(site))
    );
  }

  private modelSetting({ project, variables }: Site): string | undefined {
    const { searchModel } = this.place.settings;
    return !searchModel || searchModel === 'off'
      ? searchModel
      : absolute(searchModel, project, userHome(variables));
  }
}
