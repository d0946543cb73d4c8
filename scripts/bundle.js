const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { bundleWorkflowCode, DefaultLogger } = require('@temporalio/worker');

/** Any other module is evaluated anew for each run and each agent. These must keep no state. */
const SHARED = [
  ...['workflows/no-stacks.js', 'protocol/schemas.js', 'interpreter/index.js'],
  ...['record/run-state.js', 'record/agent-state.js', 'record/agent-steering.js'],
];

/** A worker parses the bundle as it starts, and keeps it in memory. */
function slimmed(config) {
  return {
    ...config,
    devtool: 'inline-nosources-cheap-source-map',
    output: { ...config.output, devtoolModuleFilenameTemplate: '[resource-path]' },
    resolve: { ...config.resolve, alias: { ...config.resolve.alias, '../locales/index.cjs': false } },
  };
}

/** Bundling takes seconds, so it is done here and not each time that a worker starts. */
module.exports = async function bundle(dist) {
  // The SDK fixes the failure converter in the bundle, and a worker that encrypts needs another.
  const variants = {
    'workflows.bundle.js': undefined,
    'workflows.encrypting.bundle.js': join(dist, 'storage', 'failure-converter.js'),
  };
  for (const [name, failureConverterPath] of Object.entries(variants)) {
    const { code } = await bundleWorkflowCode({
      workflowsPath: join(dist, 'workflows', 'index.js'),
      payloadConverterPath: join(dist, 'workflows', 'payload-converter.js'),
      failureConverterPath,
      workflowInterceptorModules: ['placement.js', 'ordering.js'].map((file) =>
        join(dist, 'workflows', file),
      ),
      preloadModules: SHARED.map((module) => join(dist, module)),
      webpackConfigHook: slimmed,
      logger: new DefaultLogger('ERROR'),
    });
    writeFileSync(join(dist, 'worker', name), code);
  }
};
