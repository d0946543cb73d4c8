const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { homedir } = require('node:os');
const { join } = require('node:path');
const which = require('which');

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

module.exports = { provideBubblewrap };
