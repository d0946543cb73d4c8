const js = require('@eslint/js');
const { defineConfig } = require('eslint/config');
const reactHooks = require('eslint-plugin-react-hooks');
const typescript = require('typescript-eslint');
const imports = require('./scripts/lint-imports');

/** These load nothing else, so workflows can have them without the compiler. */
const DSL_LEAVES = ['dsl/programs.ts', 'dsl/show.ts', 'dsl/walk.ts'];
const CORE = ['dsl', ...DSL_LEAVES, 'interpreter', 'protocol', 'project', 'record', 'storage'];
const BELOW_FEATURES = [
  ...CORE,
  'activities',
  'client',
  'display',
  'features/operation.ts',
  'features/client-job',
];
const FEATURES = [
  'features/cost',
  'features/doctor',
  'features/events',
  'features/flow-tests',
  'features/lsp',
  'features/plans',
  'features/search',
  'features/sentences',
  'features/sharing',
  'features/snapshots',
];
const BELOW_FACES = [...CORE, 'client', 'display', 'features', ...FEATURES, 'index.ts'];
const BELOW_WORKER = ['workflows', 'activities', 'protocol', 'project', 'record', 'storage'];

/** What each folder may import, as docs/architecture.md has it. A file belongs to the longest path that holds it. */
const LAYERS = {
  cli: { imports: [...BELOW_FACES, 'dashboard'] },
  dashboard: { imports: BELOW_FACES },
  'index.ts': { imports: BELOW_FACES },
  'worker/main.ts': { imports: [...BELOW_WORKER, 'worker', 'features'] },

  features: { imports: [...BELOW_FEATURES, ...FEATURES] },
  'features/client-job/main.ts': { imports: ['features', 'features/client-job'] },
  'features/events/ci/keeper-main.ts': { imports: ['features', 'features/events', 'storage'] },
  'features/client-job': { imports: BELOW_FEATURES },
  'features/operation.ts': { imports: BELOW_FEATURES },
  ...Object.fromEntries(FEATURES.map((feature) => [feature, { imports: BELOW_FEATURES }])),
  // A task's brief says where a search finds its words.
  'features/plans': { imports: [...BELOW_FEATURES, 'features/search'] },
  // The language server checks flow tests too.
  'features/lsp': { imports: [...BELOW_FEATURES, 'features/flow-tests'] },
  // `create` runs the test that it writes.
  'features/sentences': { imports: [...BELOW_FEATURES, 'features/flow-tests'] },

  display: { imports: ['dsl', 'protocol'], types: ['client'] },
  client: { imports: [...CORE, 'server'] },
  server: { imports: ['project', 'protocol', 'storage'] },
  worker: { imports: BELOW_WORKER },
  workflows: {
    imports: [...DSL_LEAVES, 'interpreter', 'protocol', 'record'],
    types: ['dsl', 'activities'],
  },
  activities: { imports: CORE },

  record: { imports: ['dsl/walk.ts', 'interpreter', 'protocol', 'storage'], types: ['dsl'] },
  project: { imports: ['dsl', ...DSL_LEAVES, 'interpreter', 'protocol', 'storage'] },
  interpreter: { imports: ['dsl/show.ts', 'dsl/walk.ts', 'protocol'], types: ['dsl'] },
  protocol: { types: ['dsl'] },
  dsl: { imports: DSL_LEAVES },
  'dsl/programs.ts': {},
  'dsl/show.ts': { types: ['dsl'] },
  'dsl/walk.ts': { types: ['dsl'] },
  storage: {},
};

module.exports = defineConfig(
  { ignores: ['**/dist', 'coverage', 'test-results'] },
  js.configs.recommended,
  {
    files: ['**/*.{js,mjs}'],
    languageOptions: { globals: { __dirname: 'readonly', console: 'readonly', process: 'readonly' } },
  },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  {
    // The extension has packages of its own, so its types are checked when it is built.
    files: ['{bench,test,integrations}/**/*.ts'],
    extends: [typescript.configs.recommended],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: ['{bench,test,integrations}/**'],
    plugins: { imports },
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: 'ImportExpression',
          message: 'Import it at the top. scripts/compile.js says what loads on first use.',
        },
      ],
      'imports/layers': ['error', LAYERS],
      'imports/no-cycle': 'error',
      '@typescript-eslint/consistent-type-imports': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['**/*.ts'],
    ignores: ['{bench,test,integrations,worker}/**', 'cli/main.ts'],
    rules: {
      'no-restricted-globals': [
        'error',
        { name: '__dirname', message: 'In the CLI it is that of a bundle. Use DIST.' },
      ],
    },
  },
  {
    files: ['dashboard/page/**/*.{ts,tsx}'],
    plugins: { 'react-hooks': reactHooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' },
  },
  {
    files: ['{dsl,interpreter,protocol}/**/*.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [{ regex: '^(node:|@temporalio/)', message: 'This folder has no I/O and no Temporal.' }],
        },
      ],
    },
  },
);
