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
  /** Holds why the last download failed, so that not every search tries again. */
  private readonly failure: string;

  constructor(
    private readonly homePath: string,
    private readonly setting: string | undefined,
    private readonly variables: Variables,
  ) {
    this.folder = setting ?? defaultModelFolder(homePath);
    const attempt = digest(`${setting} ${variables.HF_ENDPOINT}`, 12);
    this.failure = join(searchFolder(homePath, 'models'), `failure-${attempt}`);
  }

  state(): ModelState {
    const name = this.setting ?? DEFAULT_MODEL;
    if (this.setting === 'off') return { name, state: 'off' };
    try {
      const id = this.setting || isDownloaded(this.homePath) ? modelIdOf(this.folder) : undefined;
      if (id && findRuntime(this.homePath)) return { name, state: 'ready', id };
    } catch (error) {
      return { name, state: 'failed', problem: (error as Error).message };
    }
    const failedAt = statSync(this.failure, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - failedAt > RETRY_MS) return { name, state: 'absent' };
    return { name, state: 'failed', problem: readText(this.failure) };
  }

  async load(watching: Watching = {}): Promise<Embedder> {
    if (this.state().state !== 'ready') {
      const lock = join(searchFolder(this.homePath, 'models'), 'lock');
      await Lock.during(lock, () => this.install(watching), watching.signal);
    }
    return loadModel(this.folder, findRuntime(this.homePath) ?? '');
  }

  private async install(watching: Watching): Promise<void> {
    const { homePath, variables } = this;
    try {
      if (this.setting) modelIdOf(this.folder);
      else await downloadModel(homePath, variables, watching);
      if (!findRuntime(homePath)) await installRuntime(homePath, variables, watching.signal);
      rmSync(this.failure, { force: true });
    } catch (error) {
      if (!watching.signal?.aborted) await writeDurably(this.failure, (error as Error).message);
      throw error;
    }
  }
}
