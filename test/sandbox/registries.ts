import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo, Server } from 'node:net';
import { join } from 'node:path';
import { makeIdentity } from '../../activities/sandbox/network/certificates';
import { Folder, type World } from '../support/world';

export const TOKEN = 'swordfish-0123456789';

type Page = string | Buffer | ((request: IncomingMessage, response: ServerResponse) => void);

export const redirect =
  (location: string): Page =>
  (_, response) =>
    void response.writeHead(302, { location }).end();
export const hash = (algorithm: string, content: string | Buffer, encoding: 'hex' | 'base64' = 'hex') =>
  createHash(algorithm).update(content).digest(encoding);

/**
 * Stands in for every host, as a company's proxy that answers by itself. So a package manager's default registry is
 * served from here too, and nothing else is ever connected to.
 */
export class Registries {
  readonly pages = new Map<string, Page>();
  /** The `Authorization` header that a host insists on. */
  readonly logins = new Map<string, string>();
  readonly requests: { method: string; url: string; authorization?: string }[] = [];
  /** A new, empty home. */
  home!: Folder;
  /** Where it answers with no proxy, over HTTP and HTTPS. */
  local!: { http: string; https: string };

  constructor(private readonly world: World) {}

  async open(hosts: string[]) {
    const { authority, ...identity } = makeIdentity([...hosts, 'localhost']);
    const secure = createSecureServer(identity, (request, response) =>
      this.answer('https', request, response),
    );
    const plain = createServer((request, response) => this.answer('http', request, response)).on(
      'connect',
      (_, socket) => {
        socket.on('error', () => socket.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
        secure.emit('connection', socket);
      },
    );
    const portOf = async (server: Server) => {
      await once(server.listen(0, '127.0.0.1'), 'listening');
      this.world.afterTest(() => server.close());
      return (server.address() as AddressInfo).port;
    };
    this.local = {
      http: `http://127.0.0.1:${await portOf(plain)}`,
      https: `https://localhost:${await portOf(secure)}`,
    };
    const { path } = this.world.project({ 'authority.pem': authority });
    const trusting = [
      'NODE_EXTRA_CA_CERTS',
      'SSL_CERT_FILE',
      'PIP_CERT',
      'CARGO_HTTP_CAINFO',
      'npm_config_cafile',
    ];
    this.home = new Folder(this.world, path, {
      ...this.world.env,
      ...Object.fromEntries(trusting.map((name) => [name, join(path, 'authority.pem')])),
      HOME: path,
      TENUTO_HOME: this.world.tenutoHome,
      http_proxy: this.local.http,
      https_proxy: this.local.http,
      no_proxy: '127.0.0.1,localhost',
    });
    mkdirSync(this.world.tenutoHome, { recursive: true });
    writeFileSync(join(this.world.tenutoHome, 'config.yaml'), 'hostWaitSeconds: 0.1');
    return this;
  }

  /** A folder whose shell has this home. A host that is not open is refused at once. */
  project(files: Record<string, string> = {}, env = {}) {
    return this.world.folder(files).withEnv({ ...this.home.env, ...env });
  }

  serve(pages: Record<string, Page>) {
    for (const [url, page] of Object.entries(pages)) this.pages.set(url, page);
  }

  /** What `command` writes to `archive` in a folder with these files. */
  pack(files: Record<string, string>, command: string) {
    const { path } = this.world.folder(files);
    execFileSync('bash', ['-ec', command], { cwd: path });
    const archive = readFileSync(join(path, 'archive'));
    rmSync(path, { recursive: true });
    return archive;
  }

  /** A package that exports its own name. Returns the address of its tarball. */
  npm(registry: string, name: string, { files = registry, manifest = {} } = {}) {
    const own = { name, version: '1.0.0', ...manifest };
    const archive = this.pack(
      { 'package/package.json': JSON.stringify(own), 'package/index.js': `module.exports = '${name}'` },
      'tar czf archive package',
    );
    const tarball = `${files}/${name}/-/${name.replace(/.*\//, '')}-1.0.0.tgz`;
    const dist = { tarball, integrity: `sha512-${hash('sha512', archive, 'base64')}` };
    const time = { '1.0.0': '2020-01-01T00:00:00.000Z' };
    const page = { name, 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': { ...own, dist } }, time };
    this.serve({ [`${registry}/${name}`]: JSON.stringify(page), [tarball]: archive });
    return tarball;
  }

  private answer(scheme: string, request: IncomingMessage, response: ServerResponse) {
    const { method = '', headers } = request;
    // Once npm has used a proxy for plain HTTP, it sends whole URLs through tunnels too.
    const path = request.url!.replace(/^http:\/\/[^/]+/, '');
    const { href, host } = new URL(path, `${scheme}://${headers.host}`);
    const url = decodeURIComponent(href);
    this.requests.push({ method, url, authorization: headers.authorization });
    const page = this.pages.get(url);
    if (this.logins.has(host) && this.logins.get(host) !== headers.authorization)
      response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
    else if (typeof page === 'function') page(request, response);
    else if (page === undefined) response.writeHead(404).end();
    else
      response
        .writeHead(200, {
          'content-type': url.endsWith('/') ? 'text/html' : 'application/octet-stream',
          'content-length': Buffer.byteLength(page),
        })
        .end(page);
  }
}
