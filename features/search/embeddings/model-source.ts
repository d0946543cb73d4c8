import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Variables } from '../../../project/variables';
import { digest } from '../../../storage/digest';
import { readText, writeDurably } from '../../../storage/files';
import { Lock } from '../../../storage/lock';
import type { Watching } from '../store/folder';
import { searchFolder } from '../store/location';
import {
  DEFAULT_MODEL,
  defaultModelFolder,
  downloadModel,
  findRuntime,
  installRuntime,
  isDownloaded,
} from './install';
import { type Embedder, loadModel, modelIdOf } from './model';

const RETRY_MS = 10 * 60_000;

export interface ModelState {
  /** The default model's name, or a folder. */
  name: string;
  /** `absent` means that it will be downloaded when it is first needed. */
  state: 'ready' | 'absent' | 'failed' | 'off';
  problem?: string;
  /** Set when it is ready. */
  id?: string;
}

/** Where an embedder comes from. */
export interface ModelSource {
  state(): ModelState;
  /** Downloads what is missing. */
  load(watching?: Watching): Promise<Embedder>;
}

/** The model that the setting `searchModel` names: `off`, a folder, or by default one that is downloaded. */
export class LocalModel implements ModelSource {
  private readonly folder: string;

  constructor(
    private readonly homePath: string,
    private readonly setting: string | undefined,
    private readonly variables: Variables,
  ) {
    this.folder = setting ?? defaultModelFolder(homePath);
  }

  state(): ModelState {
    const name = this.setting ?? DEFAULT_MODEL;
    if (this.setting === 'off') return { name, state: 'off' };
    let id: string | undefined;
    try {
      id = this.installedId();
    } catch (error) {
      return { name, state: 'failed', problem: (error as Error).message };
    }
    const failure = this.failureFile(id);
    const failedAt = statSync(failure, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - failedAt < RETRY_MS) return { name, state: 'failed', problem: readText(failure) };
    return { name, state: id ? 'ready' : 'absent', id };
  }

  async load(watching: Watching = {}): Promise<Embedder> {
    const { homePath } = this;
    if (!this.installedId()) {
      const install = (): Promise<void> => this.noting(undefined, () => this.install(watching), watching);
      await Lock.during(join(searchFolder(homePath, 'models'), 'lock'), install, watching.signal);
    }
    return this.noting(
      modelIdOf(this.folder),
      () => loadModel(this.folder, findRuntime(homePath) ?? ''),
      watching,
    );
  }

  /** Nothing while the model or its runtime is missing. Throws if the setting names a folder with no model. */
  private installedId(): string | undefined {
    const id = this.setting || isDownloaded(this.homePath) ? modelIdOf(this.folder) : undefined;
    return findRuntime(this.homePath) && id;
  }

  private async install(watching: Watching): Promise<void> {
    const { homePath, variables } = this;
    if (!this.setting) await downloadModel(homePath, variables, watching);
    if (!findRuntime(homePath)) await installRuntime(homePath, variables, watching.signal);
  }

  /** Keeps why `work` failed, so that searches can say so, and not each of them tries again. */
  private async noting<T>(id: string | undefined, work: () => Promise<T>, { signal }: Watching): Promise<T> {
    try {
      const result = await work();
      rmSync(this.failureFile(id), { force: true });
      return result;
    } catch (error) {
      if (!signal?.aborted) await writeDurably(this.failureFile(id), (error as Error).message);
      throw error;
    }
  }

  /** Of loading the model with this id, or with none, of installing it. */
  private failureFile(id: string | undefined): string {
    const attempt = id ?? digest(`${this.setting} ${this.variables.HF_ENDPOINT}`, 12);
    return join(searchFolder(this.homePath, 'models'), `failure-${attempt}`);
  }
}
