// Runs test/editors, after building the VS Code extension and installing any editor that is missing in a cache. Arguments go to Playwright.
const { execFileSync, spawnSync } = require('node:child_process');
const { homedir } = require('node:os');
const { dirname, join } = require('node:path');
const which = require('which');

const root = dirname(__dirname);
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tenuto', 'editors');
const conda = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];

function provide(name) {
  const prefix = join(cache, name);
  if (!which.sync(name, { path: join(prefix, 'bin'), nothrow: true })) {
    console.error(`Installing ${name} in ${cache}…`);
    execFileSync('micromamba', ['create', ...conda, '--prefix', prefix, name], { stdio: 'inherit' });
  }
  return join(prefix, 'bin', name);
}

const env = { ...process.env, NVIM_PROGRAM: provide('nvim'), CODE_SERVER_PROGRAM: provide('code-server') };
execFileSync('npm', ['run', 'package'], { cwd: join(root, 'integrations', 'vscode'), stdio: 'inherit' });
const playwright = [require.resolve('@playwright/test/cli'), 'test', '--config', 'test/editors'];
const { status } = spawnSync(process.execPath, [...playwright, ...process.argv.slice(2)], {
  cwd: root,
  env,
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
