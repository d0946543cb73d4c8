const { join } = require('node:path');

/** Builds the dashboard's page, fonts included, so that it loads nothing from the network. */
module.exports = async function buildPage(root) {
  const { build } = await import('vite');
  await build({
    configFile: false,
    root: join(root, 'dashboard', 'page'),
    base: './',
    logLevel: 'error',
    build: {
      outDir: join(root, 'dist', 'dashboard', 'page'),
      emptyOutDir: true,
      // The first versions with `light-dark()`, so that it is left as it is.
      cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
      assetsInlineLimit: 0,
      license: { fileName: 'licenses.md' },
    },
  });
};
