import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, REPOSITORY, useWorld } from '../../support/world';

const world = useWorld();

const PLUGIN = join(REPOSITORY, 'integrations', 'claude-code');

function claude(...args: string[]) {
  const PATH = [join(world.root, 'bin'), process.env.TENUTO_TEST_PROGRAMS, world.env.PATH].join(':');
  return world.folder().withEnv({ PATH, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }).spawn('claude', args)
    .ended;
}

beforeAll(() => {
  mkdirSync(join(world.root, 'bin'));
  symlinkSync(CLI, join(world.root, 'bin', 'tenuto'));
});

test.each([PLUGIN, REPOSITORY])('claude finds %s valid', async (path) => {
  expect(await claude('plugin', 'validate', '--strict', path)).toMatchObject({ code: 0 });
});

test('once it is installed, claude connects to its server and has its skill', async () => {
  expect(await claude('plugin', 'marketplace', 'add', REPOSITORY)).toMatchObject({ code: 0 });
  expect(await claude('plugin', 'install', 'tenuto@tenuto')).toMatchObject({ code: 0 });
  const { stdout } = await claude('-p', 'Hello', '--output-format', 'stream-json', '--verbose');
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const { mcp_servers: servers, skills, tools } = events.find(({ subtype }) => subtype === 'init');
  expect(servers).toMatchObject([{ name: 'plugin:tenuto:tenuto', status: 'connected' }]);
  expect(tools).toContainEqual(expect.stringContaining('check_flow'));
  expect(skills).toContain('tenuto:flows');
});
