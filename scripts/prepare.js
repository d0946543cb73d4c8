// Installs and builds, where that is not done yet, so that `npm start` and `npm test` work on a bare clone.
const { execFileSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { dirname, join } = require('node:path');

const root = dirname(__dirname);
process.chdir(root);

/** Runs `work` unless `stamp` shows that it last ran on the same `files`. */
async function unlessCurrent(stamp, files, work) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(file).update(fs.readFileSync(file));
  const digest = hash.digest('hex');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === digest) return;
  await work();
  fs.writeFileSync(stamp, digest);
}

function run(program, args) {
  // Stdout is kept for the result of what runs next.
  execFileSync(program, args, { stdio: ['ignore', 2, 2] });
}

function filesIn(path) {
  if (fs.statSync(path).isFile()) return [path];
  return fs.readdirSync(path, { recursive: true }).map((name) => join(path, name));
}

function install() {
  // npm itself calls this script at the end of an install, also of one from a git URL.
  if (['ci', 'install'].includes(process.env.npm_command) && fs.existsSync('node_modules/typescript')) return;
  console.error('Installing dependencies…');
  const quietly = ['--no-audit', '--no-fund', '--loglevel=error'];
  run('npm', ['ci', '--global=false', '--prefix', root, '--include=dev', '--ignore-scripts', ...quietly]);
}

async function build(sources, flows) {
  console.error('Building…');
  fs.rmSync('dist', { recursive: true, force: true });
  require('./compile').compile(sources, 'dist');
  for (const flow of flows) fs.cpSync(flow, join('dist', flow));
  run(process.execPath, [require.resolve('typescript/bin/tsc'), '--project', 'tsconfig.types.json']);
  fs.chmodSync('dist/cli/main.js', 0o755);
  await require('./bundle')(join(root, 'dist'));
  await require('./bundle-cli')(join(root, 'dist'));
}

async function main() {
  await unlessCurrent('node_modules/.installed', ['package-lock.json'], install);
  const files = require('../tsconfig.json').include.flatMap(filesIn);
  const sources = files.filter((file) => /(?<!\.d)\.ts$/.test(file));
  const flows = files.filter((file) => file.endsWith('.flow'));
  const recipe = ['package-lock.json', 'scripts/compile.js', 'scripts/bundle.js', 'scripts/bundle-cli.js'];
  await unlessCurrent('dist/.built', [...sources, ...flows, ...recipe], () => build(sources, flows));
  const page = filesIn('dashboard/page').filter((file) => fs.statSync(file).isFile());
  await unlessCurrent('dist/dashboard/.built', page, () => require('./page')(root));
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
