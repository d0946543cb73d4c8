// What takes many minutes, needs the network or records samples. `npm test` leaves these out.
module.exports = {
  ...require('../../jest.config'),
  rootDir: '../..',
  testMatch: ['<rootDir>/test/slow/*.slow.ts'],
  testTimeout: 3 * 3600_000,
};
