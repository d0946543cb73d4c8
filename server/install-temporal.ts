import { execFile } from 'node:child_process';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { TenutoError } from '../project/errors';
import { findProgram } from '../storage/find-program';
import { fetchFor, NetworkError } from '../project/network';
import type { Variables } from '../project/variables';
import { digest } from '../storage/digest';
import { PINNED, serverVersion } from './versions';

const RELEASES = `https://github.com/temporalio/cli/releases/download/v${PINNED.cli}`;
const DOWNLOAD_TIMEOUT_MS = 20 * 60_000;

const run = promisify(execFile);

type Source = [name: string, fetchInto: (folder: string) => Promise<string>];

/** Installs the pinned `temporal` program at this path. */
export async function installTemporal(
  path: string,
  variables: Variables,
  notice: (message: string) => void,
): Promise<string> {
  const draft = `${dirname(path)}.draft`;
  const problems: string[] = [];
  for (const [source, fetchInto] of sourcesOf(variables)) {
    notice(`Installing Temporal from ${source}. This happens once.`);
    try {
      await rm(draft, { recursive: true, force: true });
      const program = await fetchInto(draft);
      const version = await serverVersion(program, variables);
      if (version !== PINNED.server) throw new Error(`it has server ${version}, not ${PINNED.server}`);
      await mkdir(dirname(path), { recursive: true });
      await rename(program, path);
      return path;
    } catch (error) {
      problems.push(`${source}: ${(error as Error).message.trim()}`);
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
  throw new TenutoError(
    `could not install Temporal. Install version ${PINNED.cli} of its CLI (https://docs.temporal.io/cli), or set TENUTO_TEMPORAL_BIN.\n${problems.join('\n')}`,
  );
}

function sourcesOf(variables: Variables): Source[] {
  const conda = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, variables)).find(Boolean);
  const fromConda = async (folder: string): Promise<string> => {
    const wanted = ['--override-channels', '--channel', 'conda-forge', `temporalio-cli==${PINNED.cli}`];
    await run(conda ?? '', ['create', '--yes', '--quiet', '--prefix', folder, ...wanted], { env: variables });
    return join(folder, 'bin', 'temporal');
  };
  const release: Source = ['its official release', (folder) => downloadRelease(RELEASES, folder, variables)];
  return conda ? [['conda-forge', fromConda], release] : [release];
}

export async function downloadRelease(
  baseUrl: string,
  folder: string,
  variables: Variables = {},
): Promise<string> {
  const name = `temporal_cli_${PINNED.cli}_${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;
  const checksums = await download(`${baseUrl}/checksums.txt`, variables);
  const archive = await download(`${baseUrl}/${name}`, variables);
  if (!checksums.toString().includes(`${digest(archive)}  ${name}`))
    throw new Error(`${name} does not match its checksum`);
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, name), archive);
  await run('tar', ['-xzf', name, 'temporal'], { cwd: folder });
  return join(folder, 'temporal');
}

async function download(url: string, variables: Variables): Promise<Buffer> {
  try {
    const response = await fetchFor(variables)(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    throw new Error(`${url}: ${(NetworkError.behind(error) ?? (error as Error)).message}`, { cause: error });
  }
}
