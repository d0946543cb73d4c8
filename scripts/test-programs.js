// Installs the five agent programs in a cache, and runs test/programs/real/ where only loopback exists.
// Arguments go to jest. With --record, the streams that `npm test` replays are written anew.
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { homedir } = require('node:os');
const { dirname, join } = require('node:path');
const { machineVariables } = require('../dist/client/local/daemons');
const { provideTemporal } = require('../dist/server/temporal-program');
const dependencies = require('../test/programs/real/versions.json');
const { provideBubblewrap } = require('../test/support/bubblewrap');

const root = dirname(__dirname);
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tenuto', 'programs');

function install() {
  const manifest = JSON.stringify({ private: true, dependencies });
  const stamp = join(cache, 'installed.json');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === manifest) return;
  console.error(`Installing the agent programs in ${cache} (1.4 GB)…`);
  fs.mkdirSync(cache, { recursive: true });
  fs.writeFileSync(join(cache, 'package.json'), manifest);
  execFileSync('npm', ['install', '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd: cache,
    stdio: 'inherit',
  });
  fs.writeFileSync(stamp, manifest);
}

async function main() {
  if (process.platform !== 'linux') throw new Error('This test needs Linux, for its network namespace.');
  install();
  const { PATH, TMPDIR, TENUTO_TEMPORAL_BIN } = process.env;
  const args = process.argv.slice(2);
  // Bubblewrap and Temporal are installed here, because the tests have no network.
  const env = {
    PATH: `${PATH}:/usr/sbin:/sbin:${dirname(provideBubblewrap())}`,
    TMPDIR,
    TENUTO_TEMPORAL_BIN: await provideTemporal(
      { ...machineVariables(process.env), TENUTO_TEMPORAL_BIN },
      console.error,
    ),
    TENUTO_TEST_PROGRAMS: join(cache, 'node_modules', '.bin'),
    TENUTO_TEST_RECORD: args.includes('--record') ? '1' : '',
  };
  const namespace = ['--net', ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
  const jest = [
    ...[process.execPath, require.resolve('jest/bin/jest'), '--config', 'test/programs/real/jest.config.js'],
    ...args.filter((arg) => arg !== '--record'),
  ];
  const { status, error } = spawnSync(
    'unshare',
    [...namespace, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...jest],
    { cwd: root, env, stdio: 'inherit' },
  );
  if (error) throw error;
  process.exitCode = status ?? 1;
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
