const { mkdirSync, writeFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { transformFileSync } = require('@swc/core');

const EVERYTHING = '.';
const PACKAGES = '^[^.]';
const HEAVY_PACKAGES =
  '^(@anthropic-ai/.*|@aws-sdk/credential-providers|@smithy/.*|google-auth-library|undici|openai|@modelcontextprotocol/client|proxy-chain|proxy-from-env|sharp|unpdf|koffi|iconv-lite|markdown-it|smol-toml|unbash|@vscode/ripgrep)$';

/**
 * For each source path, the imports that are loaded when first used, since loading is most of a command's time. The
 * first path that fits counts. A worker loads its own code at the start, so that an upgrade cannot mix two versions in it.
 */
const LAZY = [
  [/^(cli|client|display|server)\/|^(features\/)?index\.ts$/, [EVERYTHING]],
  // Each agent would otherwise evaluate the code of a run too.
  [/^workflows\/index\.ts$/, [EVERYTHING]],
  [/^features\/search\/files\/tree-watch\.ts$/, ['^\\./inotify$']],
  // The compiler reads the table of operations, and needs nothing that they run on.
  [/^features\//, [PACKAGES, '^(\\.\\./)+(activities|client|display)/']],
  // `check` opens a workspace, and needs none of its settings.
  [/^project\/workspace\.ts$/, ['^\\./settings/']],
  // Nor does it need these, for most flows.
  [/^project\/(locations|unreviewed|agents\/limits)\.ts$/, [PACKAGES, '^\\.\\./(storage|limits)/']],
  [/^(dsl|project|storage)\//, [PACKAGES]],
  // These call Linux's C library through koffi.
  [/^activities\/jobs\/host\//, ['^\\./(subreaper|child-calls)$']],
  [/^activities\/sandbox\/launcher\.ts$/, ['^\\./take-over$']],
  // The launcher starts for each command, and most commands never use the network.
  [/^activities\/sandbox\/network\/proxy\.ts$/, [HEAVY_PACKAGES, '^\\./(gate|relay)$']],
  // And on most, nothing replaces a guarded file.
  [/^activities\/sandbox\/guards\.ts$/, ['^\\./(git-config|placeholders|remount)$', '/project/']],
  // A search needs its `trustedVariables`, and none of Temporal.
  [/^activities\/sandbox\/program\.ts$/, ['^\\.\\./context$', '^\\./permissions$']],
  [/^activities\//, [HEAVY_PACKAGES]],
];

function compile(sources, dist) {
  for (const source of sources) {
    const [, patterns = []] = LAZY.find(([path]) => path.test(source)) ?? [];
    const { code } = transformFileSync(source, {
      jsc: { target: 'es2023' },
      // Without the annotation, Node would find no names to import from an ES module.
      module: { type: 'commonjs', lazy: { patterns }, exportInteropAnnotation: true },
    });
    const target = join(dist, source.replace(/ts$/, 'js'));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, code);
  }
}

module.exports = { compile, HEAVY_PACKAGES };
