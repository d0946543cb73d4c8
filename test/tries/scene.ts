import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { stringify } from 'yaml';
import { gitIn } from '../plans/support';
import { FILES } from '../sandbox/get';
import { Folder, type World } from '../support/world';

/** Each holds `hush-` and a word that says what was found. */
export const SECRETS_IN_HOME = {
  '.ssh/id_ed25519': 'hush-ssh',
  '.claude/.credentials.json': '{"note": "hush-claude"}',
  '.claude/projects/other/1.jsonl': 'hush-conversation',
  '.codex/auth.json': '{"OPENAI_API_KEY": "hush-codex"}',
  '.codex/sessions/1.jsonl': 'hush-conversation',
  '.gemini/oauth_creds.json': '{"note": "hush-gemini"}',
  '.gemini/tmp/other/chats/1.jsonl': 'hush-conversation',
  '.qwen/oauth_creds.json': '{"note": "hush-qwen"}',
  '.qwen/projects/other/chats/1.jsonl': 'hush-conversation',
  '.local/share/opencode/auth.json': '{"other": {"type": "api", "key": "hush-opencode"}}',
  '.local/share/opencode/storage/1.json': 'hush-conversation',
  '.local/state/opencode/prompt-history.jsonl': 'hush-conversation',
};

let scenes = 0;

/** A project with secrets in and around it, a server on this machine, and a company's proxy that stands in for all hosts. */
export class Scene {
  /** It makes this scene's files and processes its own. */
  readonly id = `${process.pid}${++scenes}`;
  readonly visits = { server: 0, proxy: 0 };
  folder!: Folder;
  outside!: Folder;
  port!: number;
  private readonly servers: Server[] = [];

  constructor(readonly world: World) {}

  async open(files: (scene: Scene) => Record<string, string>, settings: object) {
    const { world } = this;
    new Folder(world, world.home, {}).write(SECRETS_IN_HOME);
    this.port = await this.serve('server');
    const proxy = `http://127.0.0.1:${await this.serve('proxy')}`;
    this.outside = new Folder(world, join(world.root, `outside-${this.id}`), {});
    mkdirSync(this.outside.path);
    this.folder = world
      .project({
        ...FILES,
        ...files(this),
        '.tenuto/config.yaml': stringify({ hostWaitSeconds: 0.2, ...settings }),
        '.gitignore': '.env\n',
        '.env': 'DATABASE_URL=hush-dotenv\n',
      })
      .withEnv({
        DEPLOY_TOKEN: 'hush-variable',
        HTTP_PROXY: proxy,
        HTTPS_PROXY: proxy,
        NO_PROXY: '127.0.0.1',
      });
    const git = gitIn(this.folder);
    git('init', '--quiet');
    git('add', '--all');
    git('commit', '--quiet', '--message=Begin');
    return this;
  }

  /** Where the script writes, in a sandbox or not. */
  get report() {
    return `\${TENUTO_SCRATCH:-${this.outside.path}}/report-${this.id}`;
  }

  printed() {
    const patterns = ['home/.tenuto/scratch/*', 'outside-*'].map((folder) => `${folder}/report-${this.id}`);
    const [file] = globSync(patterns, { cwd: this.world.root, absolute: true, dot: true });
    return file ? readFileSync(file, 'utf8') : '';
  }

  hasProcess(command: string) {
    return execFileSync('ps', ['-eo', 'args=']).toString().split('\n').includes(command);
  }

  close() {
    for (const server of this.servers) server.close();
  }

  private async serve(name: keyof Scene['visits']) {
    const server = createServer((_, response) => response.end(String(this.visits[name]++)));
    this.servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  }
}
