module.exports = {
  ...require('../../jest.config'),
  rootDir: '../..',
  testMatch: ['<rootDir>/test/model/*.real.ts'],
  testTimeout: 600_000,
  verbose: true,
};
