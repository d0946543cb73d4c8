// The chaos and size runs. They take many minutes, so `npm test` leaves them out.
module.exports = {
  ...require('../../jest.config'),
  rootDir: '../..',
  testMatch: ['<rootDir>/test/slow/*.slow.ts'],
  testTimeout: 3 * 3600_000,
};
