import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { TOKEN } from '../github/stand-in';

/** A real bare repository, served by git's own smart HTTP on loopback to whoever has the token. */
export class GitHost {
  url = '';
  mayPush = true;
  /** So many of the next requests meet an outage. */
  failures = 0;
  /** Called before a push is taken. */
  beforePush: () => unknown = () => undefined;
  readonly root = mkdtempSync(join(process.env.TENUTO_TEST_ROOT ?? tmpdir(), 'git-host-'));
  readonly path = join(this.root, 'acme/shop.git');
  private readonly env = { PATH: process.env.PATH, HOME: this.root, GIT_CONFIG_NOSYSTEM: '1' };
  private readonly server = createServer((request, response) => void this.serve(request, response));

  static async start(files: Record<string, string> = { 'README.md': 'A shop.\n' }) {
    const host = new GitHost();
    writeFileSync(join(host.root, '.gitconfig'), '[user]\nname = Will\nemail = will@example.com\n');
    mkdirSync(host.path, { recursive: true });
    host.git('init', '--quiet', '--bare', '--initial-branch=main');
    host.commit('main', files);
    await once(host.server.listen(0, '127.0.0.1'), 'listening');
    host.url = `http://127.0.0.1:${(host.server.address() as AddressInfo).port}/acme/shop.git`;
    return host;
  }

  async close() {
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
    rmSync(this.root, { recursive: true });
  }

  git(...args: string[]) {
    return execFileSync('git', args, {
      cwd: this.path,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  }

  tip(branch: string) {
    return this.git('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`) || undefined;
  }

  /** What a person pushes. With another `parent` than the branch's tip, it is a push by force. */
  commit(branch: string, files: Record<string, string>, parent = this.tip(branch)) {
    const folder = mkdtempSync(join(this.root, 'work-'));
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    this.git('read-tree', parent ?? '--empty');
    this.git(`--work-tree=${folder}`, 'add', '--ignore-removal', '.');
    const commit = this.git(
      'commit-tree',
      this.git('write-tree'),
      '-m',
      'By a person',
      ...(parent ? ['-p', parent] : []),
    );
    this.git('update-ref', `refs/heads/${branch}`, commit);
    return commit;
  }

  /** Makes a checkout in an empty folder, with this host as its `origin`. */
  cloneTo(folder: string) {
    this.git('clone', '--quiet', this.path, folder);
    this.git('-C', folder, 'remote', 'set-url', 'origin', this.url);
  }

  private async serve(request: IncomingMessage, response: ServerResponse) {
    const { method, headers } = request;
    const { pathname, search } = new URL(request.url!, this.url);
    const body = await buffer(request).catch(() => undefined);
    const isPush = request.url!.endsWith('git-receive-pack');
    if (this.failures > 0 && this.failures--) return response.writeHead(503).end();
    if (headers.authorization !== `Basic ${btoa(`x-access-token:${TOKEN}`)}`)
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="GitHub"' }).end();
    if (isPush && !this.mayPush)
      return response
        .writeHead(403, { 'content-type': 'text/plain' })
        .end('Write access to repository not granted.');
    if (isPush && method === 'POST') await this.beforePush();
    const backend = spawn('git', ['http-backend'], {
      env: {
        ...this.env,
        GIT_PROJECT_ROOT: this.root,
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: headers['git-protocol'] as string,
        REMOTE_USER: 'olivia',
        REQUEST_METHOD: method,
        PATH_INFO: pathname,
        QUERY_STRING: search.slice(1),
        CONTENT_TYPE: headers['content-type'],
        HTTP_CONTENT_ENCODING: headers['content-encoding'],
      },
    });
    backend.stdin.on('error', () => undefined).end(body);
    const output = await buffer(backend.stdout);
    const end = output.indexOf('\r\n\r\n');
    const fields = Object.fromEntries(
      String(output.subarray(0, end))
        .split('\r\n')
        .map((line) => line.split(': ')),
    );
    return response.writeHead(parseInt(fields.Status ?? '200'), fields).end(output.subarray(end + 4));
  }
}
