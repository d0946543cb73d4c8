const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { homedir, tmpdir } = require('node:os');
const { delimiter, join } = require('node:path');
const which = require('which');

const AGENT_PROGRAMS = ['claude', 'codex', 'gemini', 'qwen', 'opencode'];

/** The machine's own bubblewrap, else one from conda-forge or Debian, kept in the user's cache. */
function provideBubblewrap() {
  const find = (name) => which.sync(name, { nothrow: true });
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tenuto', 'bubblewrap');
  const installed = () =>
    [join(folder, 'bin', 'bwrap'), join(folder, 'usr', 'bin', 'bwrap')].find(fs.existsSync);
  const present = find('bwrap') ?? installed();
  if (present) return present;

  const conda = ['micromamba', 'mamba', 'conda'].map(find).find(Boolean);
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: fs.existsSync(folder) ? folder : '/' });
  console.error('Installing bubblewrap for the tests. This happens once.');
  fs.rmSync(folder, { recursive: true, force: true });
  if (conda) {
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    run(conda, 'create', '--yes', '--quiet', '--prefix', folder, ...channel, 'bubblewrap');
  } else if (find('apt-get')) {
    fs.mkdirSync(folder, { recursive: true });
    run('sh', '-c', 'apt-get download bubblewrap && dpkg-deb --extract bubblewrap*.deb .');
  } else {
    throw new Error('The tests need bubblewrap. Install it, or micromamba.');
  }
  return installed();
}

/** Installs what is missing, and makes a PATH with every program of this machine but its agent programs. */
module.exports = async function globalSetup() {
  const { neutral } = require('../../dist/client/local/daemons');
  const { provideTemporal } = require('../../dist/client/local/temporal-program');
  const { TENUTO_TEMPORAL_BIN } = process.env;
  const temporal = await provideTemporal({ ...neutral(process.env), TENUTO_TEMPORAL_BIN }, console.error);

  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'tenuto-test-')));
  const folders = process.env.PATH.split(delimiter).filter((folder) => fs.existsSync(folder));
  const programs = new Map([
    ...folders
      .reverse()
      .flatMap((folder) => fs.readdirSync(folder).map((name) => [name, join(folder, name)])),
    ['node', process.execPath],
    ['temporal', temporal],
    ...(process.platform === 'linux' ? [['bwrap', provideBubblewrap()]] : []),
  ]);
  fs.mkdirSync(join(root, 'bin'));
  for (const [name, path] of programs) {
    if (!AGENT_PROGRAMS.includes(name)) fs.symlinkSync(path, join(root, 'bin', name));
  }
  process.env.TENUTO_TEST_ROOT = root;
};
