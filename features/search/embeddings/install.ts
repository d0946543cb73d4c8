import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { TenutoError } from '../../../project/errors';
import { fetchFor, NetworkError } from '../../../project/network';
import type { Variables } from '../../../project/variables';
import { digest } from '../../../storage/digest';
import { writeDurably } from '../../../storage/files';
import type { Watching } from '../store/folder';
import { searchFolder } from '../store/location';

export const DEFAULT_MODEL = 'Xenova/all-MiniLM-L6-v2';
const REVISION = '751bff37182d3f1213fa05d7196b954e230abad9';
const FILES = [
  {
    name: 'tokenizer.json',
    bytes: 711_661,
    sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  },
  {
    name: 'onnx/model_quantized.onnx',
    bytes: 22_972_370,
    sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  },
];
/** It unpacks to 300 MB, so it is no dependency of the package. */
const RUNTIME = 'onnxruntime-node';
const RUNTIME_VERSION = '1.31.1';
const SILENCE_MS = 15_000;
const INSTALL_MS = 600_000;

export function defaultModelFolder(homePath: string): string {
  return join(searchFolder(homePath, 'models'), DEFAULT_MODEL);
}

export function isDownloaded(homePath: string): boolean {
  return FILES.every(({ name }) => existsSync(join(defaultModelFolder(homePath), name)));
}

export async function downloadModel(
  homePath: string,
  variables: Variables,
  watching: Watching,
): Promise<void> {
  const hub = (variables.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  for (const { name, bytes, sha256 } of FILES) {
    const file = join(defaultModelFolder(homePath), name);
    if (existsSync(file)) continue;
    try {
      const content = await download(
        `${hub}/${DEFAULT_MODEL}/resolve/${REVISION}/${name}`,
        bytes,
        variables,
        watching,
      );
      if (digest(content) !== sha256) throw new Error(`${name} has the wrong checksum`);
      await writeDurably(file, content);
    } catch (error) {
      watching.signal?.throwIfAborted();
      const { message } = NetworkError.behind(error) ?? (error as Error);
      const from = URL.canParse(hub) ? new URL(hub).host : 'HF_ENDPOINT';
      throw new TenutoError(`${DEFAULT_MODEL} could not be downloaded from ${from}: ${message}`, {
        cause: error,
      });
    }
  }
}

async function download(
  url: string,
  total: number,
  variables: Variables,
  { onProgress, signal }: Watching,
): Promise<Buffer> {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Error('it did not answer')), SILENCE_MS);
  try {
    const response = await fetchFor(variables)(url, {
      signal: AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]),
    });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const parts: Uint8Array[] = [];
    let done = 0;
    for await (const part of response.body as AsyncIterable<Uint8Array>) {
      timer.refresh();
      parts.push(part);
      if ((done += part.length) > total) break;
      onProgress?.({ stage: 'downloading', done, total });
    }
    return Buffer.concat(parts);
  } finally {
    clearTimeout(timer);
    silence.abort();
  }
}

/** In Tenuto's home, or installed beside Tenuto. */
export function findRuntime(homePath: string): string | undefined {
  const folders = [
    join(searchFolder(homePath, 'runtime'), 'node_modules'),
    ...(require.resolve.paths(RUNTIME) ?? []),
  ];
  return folders
    .map((folder) => join(folder, RUNTIME))
    .find((path) => existsSync(join(path, 'package.json')));
}

/** npm knows the user's registry and its login, and checks what it gets. */
export async function installRuntime(homePath: string, env: Variables, signal?: AbortSignal): Promise<void> {
  const folder = searchFolder(homePath, 'runtime');
  const draft = `${folder}.tmp`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  const options = ['--ignore-scripts', '--no-audit', '--no-fund', '--fetch-retries=0', '--loglevel=error'];
  try {
    await promisify(execFile)(
      'npm',
      ['install', '--prefix', draft, ...options, `${RUNTIME}@${RUNTIME_VERSION}`],
      {
        cwd: draft,
        env: { ...env, PATH: `${dirname(process.execPath)}:${env.PATH ?? ''}` },
        timeout: INSTALL_MS,
        signal,
      },
    );
  } catch (error) {
    signal?.throwIfAborted();
    const { stderr, code } = error as { stderr?: string; code?: string };
    const reason = /code (\w+)/.exec(stderr ?? '')?.[1] ?? code;
    throw new TenutoError(`npm could not install ${RUNTIME}, which runs the model (${reason})`, {
      cause: error,
    });
  }
  rmSync(folder, { recursive: true, force: true });
  renameSync(draft, folder);
}
