const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { bundleWorkflowCode, DefaultLogger } = require('@temporalio/worker');

/** Bundling takes seconds, so it is done here and not each time that a worker starts. */
module.exports = async function bundle(dist) {
  const { code } = await bundleWorkflowCode({
    workflowsPath: join(dist, 'workflows', 'index.js'),
    payloadConverterPath: join(dist, 'workflows', 'payload-converter.js'),
    logger: new DefaultLogger('ERROR'),
  });
  writeFileSync(join(dist, 'worker', 'workflows.bundle.js'), code);
};
