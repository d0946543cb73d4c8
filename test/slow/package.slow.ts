import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY, useWorld } from '../support/world';

// Installs from the npm registry, so it needs the network. The git URL gives what is committed.
const world = useWorld();

const npm = (cwd: string, ...args: string[]) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund'], { cwd, encoding: 'utf8', stdio: 'pipe' });

const USE = `
export async function use(): Promise<void> {
  const tenuto = new Tenuto();
  const run: Run = await (await tenuto.start({ text: 'Bash:"echo from the client"' })).result();
  // @ts-expect-error: the types are real, not \`any\`
  void run.nothing;
  console.log(run.output);
  await tenuto.close();
}
void use();
`;

const SOURCES = {
  'a tarball': () =>
    join(world.root, npm(REPOSITORY, 'pack', '--silent', '--pack-destination', world.root).trim()),
  'a git URL': () => `git+file://${REPOSITORY}`,
};

test.each(Object.entries(SOURCES))('installed from %s, it works', async (from, source) => {
  const project = world.project({
    'package.json': '{"private": true}',
    'esm.mts': `import { type Run, Tenuto } from 'tenuto';${USE}`,
    'common.cts': `import { type Run, Tenuto } from 'tenuto';${USE}`,
  });
  const [wanted, start] = [source(), performance.now()];
  npm(project.path, 'install', wanted);
  const seconds = ((performance.now() - start) / 1000).toFixed(0);
  const modules = join(project.path, 'node_modules');
  const sizes = [modules, join(modules, 'tenuto')].map((path) =>
    parseInt(String(execFileSync('du', ['-sm', path]))),
  );
  process.stderr.write(
    `from ${from}: ${seconds} s, ${sizes[0]} MB, of which ${sizes[1]} MB are Tenuto's own\n`,
  );
  const tenuto = (...args: string[]) => project.spawn(join(modules, '.bin', 'tenuto'), args);

  const installed = join(modules, 'tenuto');
  const files = readdirSync(installed, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const ours = files
    .map((file) => join(file.parentPath, file.name))
    .filter((path) => !path.includes(join(installed, 'node_modules')));
  expect(ours.filter((path) => /\.built$|\.map$|(?<!\.d)\.tsx?$/.test(path))).toEqual([]);
  expect(ours.filter((path) => readFileSync(path, 'utf8').includes(REPOSITORY))).toEqual([]);

  expect((await tenuto('init').ended).code).toBe(0);
  expect((await tenuto('test').ended).code).toBe(0);
  world.model.script = ({ turn, toolResults }) =>
    turn === 1
      ? { tools: [{ name: 'grep', input: { pattern: 'private', path: 'package.json' } }] }
      : `Found ${toolResults[0].content}`;
  const run = await tenuto('run', 'hello', '--headless', '--fallback', 'skip').ended;
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('Found package.json:') });
  expect((await tenuto('flows').ended).stdout).toContain('idea-to-ship');

  project.write({ 'src/retry.ts': 'export function retryWithBackoff() {}\n' });
  const hits = JSON.parse((await tenuto('search', 'retry with backoff', '--json').ended).stdout);
  expect(hits[0]).toMatchObject({ path: 'src/retry.ts', symbol: 'retryWithBackoff' });

  const url = await project.dashboard(join(modules, '.bin', 'tenuto'));
  const get = (path: string) =>
    fetch(url.origin + path, { headers: { authorization: `Bearer ${url.searchParams.get('token')}` } });
  const script = /src="(\/page\/[^"]+)"/.exec(await (await get('/')).text())![1];
  expect((await get(script)).status).toBe(200);
  expect(await (await get('/api/runs')).text()).toContain('hello');

  const tsc = [require.resolve('typescript/bin/tsc'), '--strict', '--skipLibCheck', '--module', 'nodenext'];
  expect(await project.spawn('node', [...tsc, 'esm.mts', 'common.cts']).ended).toMatchObject({
    code: 0,
    stdout: '',
  });
  for (const program of ['esm.mjs', 'common.cjs'])
    expect((await project.spawn('node', [program]).ended).stdout).toBe('from the client\n');
});
