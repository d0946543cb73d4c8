const { isBuiltin } = require('node:module');
const { isAbsolute, join } = require('node:path');
const { build } = require('rolldown');

/** What nearly every command loads. Any other package is loaded from where it is installed. */
const INLINED =
  /^(@temporalio\/(activity|client|common|proto)|@commander-js\/extra-typings|@noble\/hashes|zod|lru-cache|ms|picocolors|pretty-ms)(\/|$)/;

/** It is one function, which `cli/main.ts` calls. */
module.exports = async function bundleCli(dist) {
  const isOurs = (file) => file.startsWith(dist);
  await build({
    input: join(dist, 'cli', 'run-program.js'),
    platform: 'node',
    external: (name, importer = '') =>
      isBuiltin(name) ||
      (isOurs(importer) && !name.startsWith('.') && !isAbsolute(name) && !INLINED.test(name)),
    resolve: { mainFields: ['main'] },
    logLevel: 'silent',
    output: {
      file: join(dist, 'cli', 'bundle.js'),
      format: 'cjs',
      keepNames: true,
      comments: { legal: true, annotation: false, jsdoc: false },
      postBanner: '(function (exports, require, __filename, __dirname) {',
      postFooter: '})',
    },
  });
};
