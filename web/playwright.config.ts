// The browser tests. `cargo xtask e2e` runs them, and gives the variables that this file and the worlds read.

import { defineConfig } from '@playwright/test';

const executablePath = process.env.FLOWSMITH_CHROMIUM;
if (!executablePath || !process.env.FLOWSMITH_XTASK) {
  throw new Error('Run the browser tests with `cargo xtask e2e`, which cuts them off from the network.');
}

export default defineConfig({
  testDir: 'e2e',
  reporter: 'list',
  fullyParallel: true,
  // These only tell a hang from a busy machine.
  timeout: 240_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    viewport: { width: 1440, height: 900 },
    locale: 'en-US',
    timezoneId: 'UTC',
    screenshot: 'only-on-failure',
    launchOptions: { executablePath },
  },
});
