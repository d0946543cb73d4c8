import { text } from 'node:stream/consumers';
import type { Upstream } from '../network/upstream';
import { asFolder, type Ecosystem, isWebAddress, type Registry } from './registry';

const TIMEOUT_MS = 15_000;
const MAX_REDIRECTS = 5;

type Read = (url: string) => Promise<{ url: string; body: string }>;

/**
 * Finds the addresses of some files in a registry. The packages are well-known ones and no agent's choice, since
 * whoever publishes a package may have a say in where it leads.
 */
const SAMPLES: Record<Ecosystem, (registry: string, read: Read) => string[] | Promise<string[]>> = {
  async npm(registry, read) {
    const { body } = await read(`${registry}ms`);
    return body.match(/(?<="tarball":\s*")[^"]+/g)?.slice(-1) ?? [];
  },
  async python(registry, read) {
    const linksAt = async (address: string): Promise<string[]> => {
      const { url, body } = await read(address);
      return (body.match(/(?<=<a\s[^>]*href=["'])[^"']+/g) ?? []).map((link) => new URL(link, url).href);
    };
    const files = await linksAt(`${registry}pip/`);
    if (files.length > 0) return files.slice(-1);
    // An index of a company's own packages.
    const [first] = await linksAt(registry);
    return first?.endsWith('/') ? (await linksAt(first)).slice(-1) : [];
  },
  async cargo(registry, read) {
    const { dl } = JSON.parse((await read(`${registry}config.json`)).body) as { dl: string };
    const template = dl.includes('{') ? dl : `${dl}/{crate}/{version}/download`;
    return [
      template
        .replaceAll('{crate}', 'itoa')
        .replaceAll('{version}', '1.0.0')
        .replace(/\{\w*prefix\}/g, 'it/oa'),
    ];
  },
  go: (registry) => [`${registry}golang.org/x/text/@v/v0.14.0.zip`],
  maven: (registry) => [
    `${registry}junit/junit/4.13.2/junit-4.13.2.jar`,
    `${registry}com/gradle/publish/plugin-publish-plugin/1.2.1/plugin-publish-plugin-1.2.1.jar`,
  ],
};

/** The origins that a registry sends its clients to, by a link or a redirect. */
export async function referralsOf(
  { ecosystem, url: registry }: Registry,
  upstream: Upstream,
): Promise<string[]> {
  const origins = new Set<string>();
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const visit = async (url: string, isWanted: boolean, redirects = 0): ReturnType<Read> => {
    if (!isWebAddress(url) || redirects > MAX_REDIRECTS) return { url, body: '' };
    origins.add(new URL(url).origin);
    const response = await upstream.send(new URL(url), {
      headers: { accept: ecosystem === 'python' ? 'text/html' : '*/*' },
      signal,
    });
    const { statusCode = 0, headers } = response;
    const body = isWanted && statusCode === 200 ? await text(response) : '';
    response.destroy();
    return headers.location
      ? visit(new URL(headers.location, url).href, isWanted, redirects + 1)
      : { url, body };
  };
  const files = await SAMPLES[ecosystem](asFolder(registry), (url) => visit(url, true));
  await Promise.allSettled(files.map((url) => visit(url, false)));
  return [...origins];
}
