// Runs test/slow/toolchains.slow.ts, after installing pnpm, uv and Gradle in a cache if they are missing. Arguments go to jest.
const { execFileSync, spawnSync } = require('node:child_process');
const { homedir } = require('node:os');
const { delimiter, dirname, join } = require('node:path');
const which = require('which');

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tenuto', 'toolchains');
const conda = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge', '--no-deps'];
const INSTALLERS = {
  pnpm: ['npm', 'install', '--global', '--prefix', join(cache, 'pnpm'), 'pnpm@12'],
  uv: ['pip', 'install', '--quiet', '--target', join(cache, 'uv'), 'uv'],
  gradle: ['micromamba', 'create', ...conda, '--prefix', join(cache, 'gradle'), 'gradle'],
};
const NEEDED = ['python3', 'pip', 'cargo', 'go', 'javac', 'mvn', ...Object.keys(INSTALLERS)];

const PATH = [process.env.PATH, ...Object.keys(INSTALLERS).map((name) => join(cache, name, 'bin'))].join(
  delimiter,
);
const has = (name) => which.sync(name, { path: PATH, nothrow: true });

for (const [name, [installer, ...args]] of Object.entries(INSTALLERS)) {
  if (has(name) || !has(installer)) continue;
  console.error(`Installing ${name} in ${cache}…`);
  execFileSync(installer, args, { stdio: 'inherit' });
}
const missing = NEEDED.filter((name) => !has(name));
if (missing.length > 0) {
  console.error(`This test needs these programs on the PATH: ${missing.join(', ')}`);
  process.exit(1);
}
const jest = [require.resolve('jest/bin/jest'), '--config', 'test/slow/jest.config.js', 'toolchains.slow'];
const { status } = spawnSync(process.execPath, [...jest, ...process.argv.slice(2)], {
  cwd: dirname(__dirname),
  env: { ...process.env, PATH },
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
