module.exports = {
  ...require('../../../jest.config'),
  rootDir: '../../..',
  testMatch: ['<rootDir>/test/programs/real/*.real.ts'],
  testTimeout: 240_000,
  verbose: true,
};
