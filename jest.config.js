const { HEAVY_PACKAGES } = require('./scripts/compile');

// Published as ES modules only. Node can require them; jest needs them converted.
const ES_MODULES = [
  '@octokit',
  'ansi-regex',
  'ansi-styles',
  'before-after-hook',
  'cli-truncate',
  'content-type',
  'entities',
  'get-east-asian-width',
  'get-port',
  'is-fullwidth-code-point',
  'json-with-bigint',
  'slice-ansi',
  'string-width',
  'strip-ansi',
  'unbash',
  'universal-user-agent',
  'wrap-ansi',
];

const SWC = {
  jsc: { target: 'es2023' },
  module: { type: 'commonjs', lazy: { patterns: [HEAVY_PACKAGES] } },
};

module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.m?[jt]s$': ['@swc/jest', SWC] },
  transformIgnorePatterns: [`/node_modules/(?!(${ES_MODULES.join('|')})/)`, '<rootDir>/dist/'],
  moduleNameMapper: { '^@vscode/ripgrep$': '<rootDir>/test/support/ripgrep.js' },
  globalSetup: '<rootDir>/test/support/global-setup.js',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
  testTimeout: 120_000,
  maxWorkers: 2,
};
