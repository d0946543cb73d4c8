import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { machineVariables } from '../dist/client/local/daemons';
import { provideTemporal } from '../dist/server/temporal-program';
import type { Variables } from '../dist/project/variables';
import { provideBubblewrap } from '../test/support/bubblewrap';
import { type ModelService, startModelService } from '../test/support/model-service';

/** An empty HOME, a project, and the tests' stand-in for the model. */
export class Stage {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'tenuto-bench-')));
  readonly project = join(this.root, 'project');
  readonly env: Variables;

  private constructor(
    readonly model: ModelService,
    readonly temporal: string,
  ) {
    const HOME = join(this.root, 'home');
    for (const folder of [HOME, join(this.project, '.tenuto')]) mkdirSync(folder, { recursive: true });
    this.env = {
      PATH: [process.env.PATH, dirname(String(provideBubblewrap()))].join(delimiter),
      HOME,
      TENUTO_TEMPORAL_BIN: temporal,
      TENUTO_SANDBOX: 'required',
      TENUTO_NOTIFY_DESKTOP: 'off',
      ANTHROPIC_API_KEY: model.key,
      ANTHROPIC_BASE_URL: model.url,
    };
  }

  static async open(): Promise<Stage> {
    const temporal = await provideTemporal(machineVariables(process.env as Variables), console.error);
    return new Stage(await startModelService(), temporal);
  }

  /** A new folder in the project, with a file for agents to read. */
  folder(): string {
    const folder = mkdtempSync(join(this.project, 'run-'));
    writeFileSync(join(folder, 'notes.txt'), 'A line of notes.\n'.repeat(100));
    return folder;
  }

  async close(): Promise<void> {
    await this.model.close();
    rmSync(this.root, { recursive: true, force: true });
  }
}
