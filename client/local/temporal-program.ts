import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { TenutoError } from '../../project/errors';
import { findProgram } from '../../project/find-program';
import type { Variables } from '../../project/variables';
import { digest } from '../../storage/digest';
import { Lock } from '../../storage/lock';

const VERSION = '1.7.0';
const RELEASES = `https://github.com/temporalio/cli/releases/download/v${VERSION}`;

const run = promisify(execFile);

/** `TENUTO_TEMPORAL_BIN`, else the one on the PATH, else the one in Tenuto's cache. */
export function findTemporal(variables: Variables): string | undefined {
  const named = variables.TENUTO_TEMPORAL_BIN;
  const found = which.sync(named || 'temporal', { path: variables.PATH, nothrow: true });
  if (found) return resolve(found);
  if (named) throw new TenutoError(`TENUTO_TEMPORAL_BIN is ${named}, which is not a program that can be run`);
  return [join(cacheFolder(variables), 'temporal')].find(existsSync);
}

/** Finds the `temporal` program, or installs it in the cache. */
export async function provideTemporal(
  variables: Variables,
  notice: (message: string) => void,
): Promise<string> {
  const folder = cacheFolder(variables);
  const install = async (): Promise<string> => {
    const draft = `${folder}.draft`;
    const problems: string[] = [];
    for (const [source, fetchInto] of sourcesOf(variables)) {
      notice(`Installing Temporal from ${source}. This happens once.`);
      try {
        await rm(draft, { recursive: true, force: true });
        const program = await fetchInto(draft);
        await mkdir(folder, { recursive: true });
        await rename(program, join(folder, 'temporal'));
        return join(folder, 'temporal');
      } catch (error) {
        problems.push(`${source}: ${(error as Error).message.trim()}`);
      } finally {
        await rm(draft, { recursive: true, force: true });
      }
    }
    throw new TenutoError(
      `could not install Temporal. Install its CLI (https://docs.temporal.io/cli), or set TENUTO_TEMPORAL_BIN.\n${problems.join('\n')}`,
    );
  };
  return (
    findTemporal(variables) ?? Lock.during(`${folder}.lock`, async () => findTemporal(variables) ?? install())
  );
}

function cacheFolder({ XDG_CACHE_HOME, HOME }: Variables): string {
  return join(XDG_CACHE_HOME || join(HOME || homedir(), '.cache'), 'tenuto', `temporal-${VERSION}`);
}

function sourcesOf(variables: Variables): [string, (folder: string) => Promise<string>][] {
  const conda = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, variables)).find(Boolean);
  const fromConda = async (folder: string): Promise<string> => {
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    await run(conda ?? '', ['create', '--yes', '--quiet', '--prefix', folder, ...channel, 'temporalio-cli'], {
      env: variables,
    });
    return join(folder, 'bin', 'temporal');
  };
  const release: [string, typeof fromConda] = [
    'its official release',
    (folder) => downloadRelease(RELEASES, folder),
  ];
  return conda ? [['conda-forge', fromConda], release] : [release];
}

export async function downloadRelease(baseUrl: string, folder: string): Promise<string> {
  const name = `temporal_cli_${VERSION}_${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;
  const [checksums, archive] = await Promise.all([
    download(`${baseUrl}/checksums.txt`),
    download(`${baseUrl}/${name}`),
  ]);
  if (!checksums.toString().includes(`${digest(archive)}  ${name}`))
    throw new Error(`${name} does not match its checksum`);
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, name), archive);
  await run('tar', ['-xzf', name, 'temporal'], { cwd: folder });
  return join(folder, 'temporal');
}

async function download(url: string): Promise<Buffer> {
  const response = await fetch(url).catch((error: Error) => {
    throw new Error(`${url}: ${(error.cause as Error | undefined)?.message ?? error.message}`);
  });
  if (!response.ok) throw new Error(`${url}: HTTP ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
