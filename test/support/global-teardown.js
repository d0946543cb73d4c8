const { rmSync } = require('node:fs');

module.exports = function globalTeardown() {
  rmSync(process.env.TENUTO_TEST_ROOT, { recursive: true, force: true, maxRetries: 3 });
};
