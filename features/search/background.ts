import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { trustedVariables } from '../../activities/sandbox/program';
import { namesFromDotenv, type Variables } from '../../project/variables';
import { Daemon } from '../../storage/daemon';
import { digest } from '../../storage/digest';
import { namesIn, readJson, writeDurably } from '../../storage/files';
import { DIST } from '../../storage/package';
import type { Site } from './files/hidden';
import { searchFolder } from './store/location';

const MAIN = join(DIST, 'features', 'search', 'background-main.js');
const FOR_DOWNLOADS =
  /^(PATH|HOME|TMPDIR|HF_ENDPOINT|(https?|no)_proxy|NODE_(PATH|EXTRA_CA_CERTS)|SSL_CERT_FILE|npm_config_.*|NPM_TOKEN)$/i;

/** `model` is the setting `searchModel`. */
const jobSchema = z.object({ root: z.string(), model: z.string().optional() });

export type Job = z.infer<typeof jobSchema>;

/** The one process of a home that parses and embeds what searches have left, and its queue of folders. */
export class Background {
  readonly daemon: Daemon<object>;
  private readonly queue: string;

  constructor(private readonly homePath: string) {
    this.daemon = new Daemon(searchFolder(homePath, 'background'));
    this.queue = this.daemon.file('queue');
  }

  /** Starts the process if need be. It ends when the queue is empty. */
  async add(job: Job, variables: Variables): Promise<void> {
    if (this.isWorkingOn(job.root)) return;
    await this.daemon.exclusively(async () => {
      await writeDurably(this.fileOf(job.root), JSON.stringify(job));
      if (!this.daemon.isAlive())
        await this.daemon.start([process.execPath, MAIN, this.homePath], variables, {});
    });
  }

  remove(root: string): void {
    rmSync(this.fileOf(root), { force: true });
  }

  jobs(): Job[] {
    return namesIn(this.queue)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => jobSchema.safeParse(readJson(join(this.queue, name))).data ?? []);
  }

  isWorkingOn(root: string): boolean {
    return existsSync(this.fileOf(root)) && this.daemon.isAlive();
  }

  /** The next search in each folder asks for its rest again. */
  async stop(): Promise<void> {
    await this.daemon.stop();
    rmSync(this.queue, { recursive: true, force: true });
  }

  private fileOf(root: string): string {
    return join(this.queue, `${digest(root, 16)}.json`);
  }
}

/** A project's `.env` may name a mirror for the model, whose checksum is known. It has no say in what npm installs. */
export function downloadVariables({ root, project, variables }: Site): Variables {
  const fromProject = namesFromDotenv(variables).filter((name) => name !== 'HF_ENDPOINT');
  const trusted = Object.entries(trustedVariables({ context: { cwd: root, project }, variables }));
  return Object.fromEntries(
    trusted.filter(([name]) => FOR_DOWNLOADS.test(name) && !fromProject.includes(name)),
  );
}
