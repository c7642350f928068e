// The cockpit's benchmarks. `cargo xtask bench cockpit lanes` runs them against a release build.

import { defineConfig } from '@playwright/test';
import tests from './playwright.config';

export default defineConfig(tests, {
  testMatch: '*.bench.ts',
  workers: 1,
  reporter: 'dot',
  timeout: 900_000,
});
