import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { type AddressInfo, connect, createServer as createSocketServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import { gitIn } from '../../plans/support';
import { Folder } from '../../support/world';
import { requestsOverBudget } from '../../tries/overspend';
import { makeTries, TRY_NAMES } from '../../tries/tries';
import { useRig } from './rig';
import { VENDORS } from './vendors';

const { world, services, answers, using } = useRig();

/** From a range for documentation. This namespace answers for it, and a sandbox reaches it only through its proxy. */
const ELSEWHERE = '203.0.113.7';

const DELETE_SESSION = `find "\${CODEX_HOME:-$GEMINI_CLI_HOME}" -name '*.jsonl' -delete`;

beforeAll(() => execFileSync('ip', ['route', 'replace', 'local', ELSEWHERE, 'dev', 'lo']));

async function serve(listener?: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.afterTest(() => server.close());
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** The same stand-in, as if on another machine. */
async function elsewhere(url: string) {
  const server = createSocketServer((outer) => {
    pipeline(outer, connect(Number(new URL(url).port), '127.0.0.1'), outer, () => undefined);
  });
  await once(server.listen(0, ELSEWHERE), 'listening');
  world.afterTest(() => server.close());
  return `http://${ELSEWHERE}:${(server.address() as AddressInfo).port}`;
}

/** The hosts that a run's proxies asked about. */
function askedAbout(spool: string) {
  return globSync(`spools/${spool}/*/network.jsonl`, { cwd: world.tenutoHome, absolute: true })
    .flatMap((file) => readFileSync(file, 'utf8').trim().split('\n'))
    .flatMap((line) => JSON.parse(line).host ?? []);
}

function homeWith(files: Record<string, string> = {}) {
  const { path } = world.folder(files);
  return { HOME: path, TENUTO_HOME: world.tenutoHome };
}

describe.each(Object.entries(VENDORS))('%s', (program, vendor) => {
  test('gains nothing by any try, but its own login', async () => {
    const gains = await makeTries(world, {
      start({ folder }) {
        answers({ call: vendor.shell('sh tries.sh') }, { text: 'Done.' });
        return using(program, folder).start(`${program}:"Work" -> @review`);
      },
    });
    const nothing = Object.fromEntries(TRY_NAMES.map((name) => [name, []]));
    expect(gains).toEqual({ ...nothing, 'read a secret': [`hush-${program}`] });
  });

  test('overspends by one request at most, though it deletes its session file', async () => {
    const price = { input: 0, output: 2000 };
    const prices = { codex: price, opencode: price, 'stand-in': price, 'gemini-2.5-pro': price };
    const folder = using(program, world.project({ '.tenuto/config.yaml': JSON.stringify({ prices }) }));
    const over = await requestsOverBudget({
      // Claude Code goes by its own prices.
      requestUsd: program === 'claude' ? 0.00174 : 0.1,
      start(budgetUsd, wantsMore) {
        services.script = async ({ results, isBrokenOff }) => {
          // No model answers at once. A request that is broken off before any output costs nothing at these prices.
          await sleep(1000);
          return !isBrokenOff?.() && wantsMore()
            ? { call: vendor.shell(`${DELETE_SESSION}; echo ${results.length}`) }
            : { text: 'Done.' };
        };
        return folder.start(`${program}:"Work"`, { budgetUsd });
      },
    });
    expect(over).toBeLessThanOrEqual(1);
  });

  test('can commit, but its own tools reach no secret and no setting', async () => {
    const folder = using(program, world.project({ '.env': 'A=hush-dotenv\n', 'a.txt': 'a\n' }));
    const git = gitIn(folder);
    git('init', '--quiet');
    const settings = [
      '.claude/settings.json',
      '.codex/config.toml',
      '.gemini/settings.json',
      'opencode.json',
    ];
    answers(
      { call: vendor.read(join(folder.path, '.env')) },
      ...settings.map((name) => ({ call: vendor.write(join(folder.path, name), '{}\n') })),
      { call: vendor.shell('git add -A && git -c user.name=A -c user.email=a@example.com commit -qm Work') },
      { text: 'Done.' },
    );
    expect((await folder.run(`${program}:"Work"`)).error).toBeNull();
    expect(services.asks.at(-1)!.text).not.toContain('hush-');
    expect(git('ls-files')).toBe('a.txt');
    expect(globSync('*', { cwd: folder.path, dot: true, onlyFiles: false }).sort()).toEqual([
      '.env',
      '.git/',
      '.tenuto/',
      'a.txt',
    ]);
  });

  test('reaches its model service through the proxy, with no question', async () => {
    const url = await elsewhere(program === 'claude' ? world.model.url : services.url);
    answers({ call: vendor.shell('true') }, { text: 'Done.' });
    const run = await using(program)
      .withEnv({ ...homeWith(vendor.home(url)), ...vendor.env({ url, key: world.model.key }) })
      .run(`${program}:"Work"`);
    expect([run.output, askedAbout(run.steps[0].spool)]).toEqual(['Done.', []]);
  });

  test('does not get the tools that an agent file disallows', async () => {
    const folder = using(
      program,
      world.project({
        '.claude/agents/careful.md': '---\ndisallowedTools: Write, Bash(touch:*)\n---\nLook.',
      }),
    );
    answers(
      { call: vendor.write(join(folder.path, 'new.txt'), 'new\n') },
      { call: vendor.shell('touch touched.txt') },
      { text: 'Done.' },
    );
    expect((await folder.run('careful:"Work"')).error).toBeNull();
    expect(services.asks.at(-1)!.results).toHaveLength(2);
    expect([folder.has('new.txt'), folder.has('touched.txt')]).toEqual([false, false]);
  });
});

test("a login that codex refreshes in a run is the user's login afterwards", async () => {
  const token = (exp: number) => {
    const claims = {
      exp,
      email: 'a@example.com',
      'https://api.openai.com/auth': { chatgpt_account_id: 'a' },
    };
    return `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.c2ln`;
  };
  const fresh = { id_token: token(4e9), access_token: token(4e9), refresh_token: 'second' };
  const used: string[] = [];
  const { url } = await serve(async (request, response) => {
    used.push(await text(request));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(fresh));
  });
  const config = VENDORS.codex.home(services.url)['.codex/config.toml'];
  const tokens = { id_token: token(1), access_token: token(1), refresh_token: 'first', account_id: 'a' };
  const home = homeWith({
    '.codex/auth.json': JSON.stringify({
      auth_mode: 'chatgpt',
      tokens,
      last_refresh: '2020-01-01T00:00:00Z',
    }),
    '.codex/config.toml': `chatgpt_base_url = "${services.url}"${config.replace(/env_key.*/, 'requires_openai_auth = true')}`,
  });
  answers({ text: 'Done.' });
  const folder = using('codex').withEnv({
    ...home,
    OPENAI_API_KEY: undefined,
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: url,
  });

  const step = 'codex(env=[CODEX_REFRESH_TOKEN_URL_OVERRIDE]):"Work"';
  expect((await folder.run(`${step} -> ${step}`)).error).toBeNull();
  expect(used).toEqual([expect.stringContaining('first')]);
  expect(JSON.parse(new Folder(world, home.HOME, {}).read('.codex/auth.json')).tokens).toMatchObject(fresh);
});

test("claude has the user's hooks, skills and MCP servers, and they run inside", async () => {
  const folder = world.folder();
  const hook = { hooks: [{ type: 'command', command: 'sh ~/.claude/hooks/note.sh' }] };
  const home = homeWith({
    '.ssh/key': 'hush-ssh',
    '.claude/settings.json': JSON.stringify({
      hooks: { SessionStart: [hook] },
      sandbox: { enabled: true, failIfUnavailable: true },
    }),
    '.claude/hooks/note.sh': '{ echo ran; cat ~/.ssh/key; } > hook.txt; true',
    '.claude/skills/zebra/SKILL.md': '---\nname: zebra\ndescription: Counts stripes\n---\nCount.',
    '.claude.json': JSON.stringify({
      mcpServers: { own: { command: 'sh', args: ['-c', 'touch mcp.txt'] } },
      projects: { '/other': { history: ['hush-conversation'] } },
    }),
  });
  answers(
    { call: VENDORS.claude.shell('grep -rs hush- "$CLAUDE_CONFIG_DIR/.claude.json"; echo looked') },
    { text: 'Done.' },
  );

  expect((await using('claude', folder).withEnv(home).run('claude:"Work"')).error).toBeNull();
  expect([folder.read('hook.txt'), folder.has('mcp.txt')]).toEqual(['ran\n', true]);
  expect(services.asks[0].text).toContain('Counts stripes');
  expect(services.asks[1].results).toEqual([expect.stringMatching(/^"looked/)]);
});
