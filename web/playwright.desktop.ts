// The desktop app's test. `desktop/check` builds the app and runs it.

import { defineConfig } from '@playwright/test';
import tests from './playwright.config';

export default defineConfig(tests, { testMatch: '*.desktop.ts', workers: 1, timeout: 600_000 });
