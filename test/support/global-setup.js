const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { delimiter, join } = require('node:path');
const { provideBubblewrap } = require('./bubblewrap');

/** Installs what is missing, and makes a PATH with every program of this machine but its agent programs. */
module.exports = async function globalSetup() {
  const { machineVariables } = require('../../dist/client/local/daemons');
  const { provideTemporal } = require('../../dist/server/temporal-program');
  const { isProgram } = require('../../dist/dsl/programs');
  const { TENUTO_TEMPORAL_BIN } = process.env;
  const temporal = await provideTemporal(
    { ...machineVariables(process.env), TENUTO_TEMPORAL_BIN },
    console.error,
  );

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
    if (!isProgram(name)) fs.symlinkSync(path, join(root, 'bin', name));
  }
  process.env.TENUTO_TEST_ROOT = root;
};
