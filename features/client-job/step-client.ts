import { join } from 'node:path';
import { EngineClient } from '../../client/engine-client';
import { newRunId } from '../../client/ids';
import type { RunHandle } from '../../client/run-handle';
import type { StartOptions } from '../../client/start';
import { nameOfFile } from '../../dsl';
import type { Features } from '../../project/features';
import { loadFlow } from '../../project/flows';
import { readJson, writeDurably } from '../../storage/files';

interface Sighting {
  id: string;
  state: string;
}

/** The client of one step. However many attempts the step takes, it starts one run and resumes one. */
export class StepClient extends EngineClient {
  /** The attempts of a step come one at a time, and have the same folder `memory`. */
  constructor(
    private readonly memory: string,
    features: Features,
  ) {
    super({}, features);
  }

  /** Does `work`, unless an earlier attempt finished it. */
  async once<T>(name: string, work: () => T | Promise<T>): Promise<T> {
    const known = this.recall<T>(name);
    if (known !== undefined) return known;
    const result = await work();
    await writeDurably(join(this.memory, `${name}.json`), JSON.stringify(result));
    return result;
  }

  /** Calls `begin`, unless the run with this id has begun or ended since the step first looked. */
  async beginOnce(id: string, begin: () => Promise<RunHandle>): Promise<RunHandle> {
    await this.once('run', async (): Promise<Sighting> => ({ id, state: await this.stateOf(id) }));
    return (await this.begun()) ?? begin();
  }

  /** The run that an earlier attempt started or resumed. */
  async begun(): Promise<RunHandle | undefined> {
    const first = this.recall<Sighting>('run');
    return first && first.state !== (await this.stateOf(first.id)) ? this.find(first.id) : undefined;
  }

  override async start(flow: string, options: StartOptions = {}): Promise<RunHandle> {
    const id = await this.once('id', () =>
      newRunId(loadFlow(flow, this.workspace).compiled?.name ?? nameOfFile(flow)),
    );
    return this.beginOnce(id, () => super.start(flow, { ...options, id }));
  }

  override resume(...[run, options]: Parameters<EngineClient['resume']>): Promise<RunHandle> {
    return this.beginOnce(run, () => super.resume(run, options));
  }

  private recall<T>(name: string): T | undefined {
    return readJson<T>(join(this.memory, `${name}.json`));
  }

  private async stateOf(id: string): Promise<string> {
    if (await this.attach(id)) return 'open';
    const run = await this.find(id).catch(() => undefined);
    return run?.id === id ? `ended at ${(await run.status()).endedAt}` : 'absent';
  }
}
