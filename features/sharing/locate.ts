import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { nameOfFile, nearest } from '../../dsl';
import { UsageError } from '../../project/errors';
import type { Variables } from '../../project/variables';
import { readRegistry } from './registry';

const RAW_GITHUB = 'https://raw.githubusercontent.com';
const GITHUB_PAGE = /^https:\/\/(?:www\.)?github\.com\/([^/]+\/[^/]+)\/(?:blob|raw)\/([^?#]+).*/;
const GITHUB_PATH = /^([\w-]+\/[\w.-]+)\/(.+\.flow)$/;

export interface Location {
  url: URL;
  /** What its file is called, without the extension. */
  name: string;
}

/** Where a name in the registry, a `user/repo/path.flow` or a URL leads. */
export async function locate(source: string, registry: string, variables: Variables): Promise<Location> {
  if (!source.includes('/')) return lookUp(source, registry, variables);
  const [, repository, path] = GITHUB_PATH.exec(source) ?? [];
  const address = path
    ? `${RAW_GITHUB}/${repository}/HEAD/${path.split('/').map(encodeURIComponent).join('/')}`
    : source;
  if (!URL.canParse(address)) throw new UsageError(`${source} is not a name, user/repo/path.flow or a URL`);
  const url = fileBehind(address);
  return { url, name: nameOfFile(unescape(posix.basename(url.pathname))) };
}

async function lookUp(name: string, registry: string, variables: Variables): Promise<Location> {
  const entries = await readRegistry(registry, variables);
  const entry = entries.find((one) => one.name === name);
  if (entry) return { url: fileBehind(entry.url), name };
  const names = entries.map((one) => one.name);
  const meant = nearest(nameOfFile(name), names);
  const hint = meant ? `did you mean \`${meant}\`?` : '`tenuto pull` lists what it has';
  throw new UsageError(`the registry has no flow named \`${name}\`; ${hint}`);
}

/** People copy the address of the page that shows a file. */
function fileBehind(address: string): URL {
  return new URL(address.replace(GITHUB_PAGE, `${RAW_GITHUB}/$1/$2`));
}
