const { mkdirSync, writeFileSync } = require('node:fs');
const { dirname, join, sep } = require('node:path');
const { transformFileSync } = require('@swc/core');

const ALL = { patterns: ['.'] };
const PACKAGES = true;

/**
 * The imports that are loaded when first used, since loading is most of a command's time. A worker loads
 * its own code at the start, so that an upgrade cannot mix two versions in it.
 */
const LAZY = { cli: ALL, client: ALL, dsl: PACKAGES, project: PACKAGES, storage: PACKAGES };

module.exports = function compile(sources, dist) {
  for (const source of sources) {
    const lazy = LAZY[source.split(sep)[0]] ?? false;
    const { code } = transformFileSync(source, {
      jsc: { target: 'es2023' },
      // Without the annotation, Node would find no names to import from an ES module.
      module: { type: 'commonjs', lazy, exportInteropAnnotation: true },
    });
    const target = join(dist, source.replace(/ts$/, 'js'));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, code);
  }
};
