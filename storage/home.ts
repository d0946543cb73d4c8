import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BlobStore } from './blobs';
import { type BucketSettings, BucketStore } from './bucket';
import { Cipher } from './cipher';
import { Daemon } from './daemon';
import { Environments } from './environments';
import { namesIn, readText } from './files';
import { FORMATS, refuseNewer } from './format';
import { FolderStore } from './object-store';
import { Scratch } from './scratch';
import { Spool } from './spool';
import { StartMarks } from './start-marks';
import { Vault } from './vault';

export const JOB_HOSTS = 'job-hosts';

export interface ServerPorts {
  port: number;
  uiPort: number;
  metricsPort?: number;
}

export interface ServerState {
  program: string;
  /** The guard listens on these two. */
  port: number;
  uiPort: number;
  /** Absent for a server that an earlier Tenuto started. */
  guard?: {
    /** The program that gave the server a network of its own, if one could. */
    isolatedBy?: string;
    /** Where the server itself listens. */
    inner: ServerPorts;
  };
  /** Every port of a server that has no network of its own, once it is ready. */
  otherPorts?: number[];
}

export interface WorkerState {
  project: string;
  taskQueue: string;
  address: string;
  /** Whether that is the server of this home, which the worker restarts if it dies. */
  local: boolean;
  /** Who it is in its pool. That outlasts the process, since runs wait for it by this name. */
  id?: string;
  /** A digest of the `AWS_*` variables that it was started with. */
  aws?: string;
  /** A digest of the key and the bucket that it was started with. */
  storage?: string;
  /** That of the histories which it writes. Absent for format 1. */
  format?: number;
  /** Whoever runs it in the foreground also restarts it. */
  foreground?: boolean;
  /** How many times in a row it has died soon after it started. */
  earlyDeaths?: number;
}

/** What a home has in common with those of other machines. */
export interface Shared {
  keys?: Buffer[];
  bucket?: BucketSettings;
  pool?: string;
  /** Those with which the bucket's credentials are found, if its settings have no keys. */
  variables?: Record<string, string>;
}

/** The folder where a user's database, blobs, spools and logs live. */
export class Home {
  readonly blobs: BlobStore;
  readonly cipher: Cipher;
  readonly environments: Environments;
  readonly starts: StartMarks;
  readonly vault: Vault;
  readonly server: Daemon<ServerState>;

  constructor(
    readonly path: string,
    { keys = [], bucket, pool, variables = {} }: Shared = {},
  ) {
    open(path);
    const folder = new FolderStore(join(path, 'blobs'));
    this.cipher = new Cipher(keys);
    this.blobs = new BlobStore(bucket ? [new BucketStore(bucket, variables), folder] : [folder], this.cipher);
    this.environments = new Environments(join(path, 'environments'));
    this.starts = new StartMarks(join(path, 'starts'));
    this.vault = new Vault(join(path, 'secret.key'), keys, pool !== undefined);
    this.server = new Daemon(join(path, 'server'));
  }

  worker(name: string): Daemon<WorkerState> {
    return new Daemon(join(this.path, 'workers', name));
  }

  workerNames(): string[] {
    return namesIn(join(this.path, 'workers'));
  }

  /** Each build of Tenuto has a job host of its own. */
  jobHosts(): Daemon<unknown>[] {
    const folder = join(this.path, JOB_HOSTS);
    return namesIn(folder).map((name) => new Daemon(join(folder, name)));
  }

  spool(name: string): Spool {
    if (!/^[\w-]+(\/[\w-]+)*$/.test(name)) throw new Error(`not the name of a spool: ${name}`);
    return new Spool(join(this.path, 'spools', name), name, this);
  }

  /** That of the run which this spool belongs to. The name is short, since sockets' paths must be. */
  scratch(spool: string): Scratch {
    const [run = ''] = this.spool(spool).name.split('/');
    return new Scratch(join(this.path, 'scratch', run.slice(-12)));
  }

  removeExpiredStarts(): Promise<void> {
    return this.starts.removeExpired(join(this.path, 'spools'));
  }

  /** A folder that the sandboxes of several runs share. */
  cache(name: string): string {
    return Scratch.keepAWhile(join(this.path, 'caches', name));
  }

  async removeExpiredScratch(): Promise<void> {
    for (const folder of ['scratch', 'caches']) await Scratch.removeExpired(join(this.path, folder));
  }
}

function open(path: string): void {
  const file = join(path, 'format');
  const format = readText(file);
  if (format) return refuseNewer(`the folder ${path}`, Number(format), FORMATS.home);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  // A folder that was made for us becomes private. One that holds other things is not ours to close.
  if (namesIn(path).every((name) => name === 'config.yaml')) chmodSync(path, 0o700);
  writeFileSync(file, `${FORMATS.home}\n`);
}
