import { defineConfig } from '@playwright/test';
import which from 'which';

const browser = ['chromium', 'chromium-browser', 'google-chrome']
  .map((name) => which.sync(name, { nothrow: true }))
  .find(Boolean);

export default defineConfig({
  globalSetup: '../support/global-setup.js',
  globalTeardown: '../support/global-teardown.js',
  outputDir: '../../test-results',
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  reporter: 'list',
  use: {
    viewport: { width: 1360, height: 860 },
    screenshot: 'only-on-failure',
    // With none on the PATH, Playwright looks for its own.
    launchOptions: { executablePath: process.env.CHROMIUM ?? browser ?? undefined, args: ['--disable-quic'] },
  },
});
