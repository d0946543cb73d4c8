import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Background } from '../../features/search/background';
import { onTerminal } from '../support/terminal';
import { until, useWorld } from '../support/world';

const world = useWorld();
const FILES = { 'src/zoo.py': 'def feed_walrus():\n    pass\n', 'src/farm.py': 'feed_walrus()\n' };

function manyFiles(count: number) {
  const body = (at: number) =>
    Array.from({ length: 40 }, (_, line) => `def step_${at}_${line}(): pass\n`).join('');
  return {
    ...FILES,
    ...Object.fromEntries(Array.from({ length: count }, (_, at) => [`many/${at}.py`, body(at)])),
  };
}

test('search indexes by itself, and index manages that', async () => {
  const project = world.project(FILES);
  expect(await project.json('index', 'status')).toMatchObject({ path: null, files: 0 });
  expect(await project.within('src').json('search', 'feed', 'walrus', '-n', '1')).toEqual([
    {
      path: 'src/zoo.py',
      startLine: 1,
      endLine: 2,
      score: expect.any(Number),
      symbol: 'feed_walrus',
      text: 'def feed_walrus():\n    pass',
    },
  ]);
  project.write({ 'alarm.txt': 'walrus \x1b]0;title\x07' });
  const { code, stdout, stderr } = await project.tenuto('search', 'walrus');
  expect([code, stdout.includes('\x1b')]).toEqual([0, false]);
  expect(stdout).toMatch(/src\/zoo.py:1-2 {2}feed_walrus[^]*alarm.txt/);
  expect(stderr).toContain('Searched by text only');
  expect((await project.client().search('feedWalrus')).hits[0]?.path).toBe('src/zoo.py');

  expect(await project.json('index', 'rebuild')).toMatchObject({ files: 3, parsed: 3 });
  expect(await project.json('index', 'rm')).toEqual({ removed: true });
  expect(await project.json('index', 'status')).toMatchObject({ path: null });
});

test('searches side by side, after a kill in mid-index, find every file', async () => {
  const project = world.project(manyFiles(1_500));
  const terminal = onTerminal(project, 'index');
  await terminal.when(/(Reading|Parsing) █*░+ \d+% \d+\/1502 files/);
  terminal.kill();
  await terminal.exited;
  const found = await Promise.all([0, 700, 1499].map((at) => project.json('search', `step_${at}_39`)));
  expect(found.map(([{ path }]) => path)).toEqual(['many/0.py', 'many/700.py', 'many/1499.py']);
  expect(await project.json('index', 'status')).toMatchObject({ files: 1502 });
  await project.tenuto('index', 'rm');
});

test('one background process finishes the folders that were searched, and ends', async () => {
  const projects = [world.project(manyFiles(120)), world.project(manyFiles(130))];
  await Promise.all(projects.map((project) => project.tenuto('search', 'walrus')));
  await until(() => !new Background(world.tenutoHome).daemon.isAlive());
  const statuses = await Promise.all(projects.map((project) => project.json('index', 'status')));
  expect(statuses.map(({ parsed }) => parsed)).toEqual([122, 132]);
});

describe('a model that cannot be downloaded', () => {
  async function projectWithHub(answer: Parameters<typeof createServer>[1]) {
    const hub = createServer(answer).listen(0, '127.0.0.1');
    await once(hub, 'listening');
    world.afterTest(() => hub.close().closeAllConnections());
    const HF_ENDPOINT = `http://127.0.0.1:${(hub.address() as AddressInfo).port}`;
    return world.project(FILES).withEnv({ HF_ENDPOINT, TENUTO_SEARCH_MODEL: undefined });
  }

  test('is refused if it is not the right one, and not asked for again at once', async () => {
    let requests = 0;
    const project = await projectWithHub((_, response) => response.end(`wrong ${++requests}`));
    for (const mode of ['semantic', 'hybrid']) {
      const { code, stdout, stderr } = await project.tenuto('search', 'walrus', '--mode', mode);
      expect([code, requests]).toEqual([0, 1]);
      expect(stdout).toContain('src/zoo.py');
      expect(stderr).toMatch(/text only.*wrong checksum/);
    }
  });

  test('holds up no search, and `down` ends the download', async () => {
    let isAsked = false;
    const project = await projectWithHub((_, response) => {
      isAsked = true;
      const timer = setInterval(() => response.write('.'), 100);
      response.on('close', () => clearInterval(timer));
    });
    expect((await project.tenuto('search', 'walrus')).stderr).toContain('being downloaded in the background');
    await until(() => isAsked);
    expect(await project.json('index', 'status')).toMatchObject({ isWorking: true });
    await project.tenuto('down');
    expect(new Background(world.tenutoHome).daemon.isAlive()).toBe(false);
  });
});
