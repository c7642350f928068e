// `node cockpit.mjs NAME ADDRESS ...`: signs in at each address, and sees the demo's merged run in the cockpit.

import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const { chromium } = createRequire(new URL('../web/', import.meta.url))('@playwright/test');
const { FLOWSMITH_CHROMIUM: executablePath, FLOWSMITH_SHOTS: shots } = process.env;

const browser = await chromium.launch({ executablePath });
try {
  for (const words = process.argv.slice(2); words.length > 0;) {
    const [name, address] = words.splice(0, 2);
    const page = await browser.newPage({ locale: 'en-US', viewport: { width: 1440, height: 900 } });
    // It only tells a hang from a busy machine.
    page.setDefaultTimeout(120_000);
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('response', (it) => it.status() >= 400 && faults.push(`${it.status()} ${it.url()}`));
    const invitation = new URL(address);
    invitation.pathname = '/r/r1';
    await page.goto(invitation.href);
    await page
      .getByRole('heading', { name: /Add paging to users\.sh/ })
      .first()
      .waitFor();
    await page
      .getByRole('main')
      .getByText(/merged/i)
      .first()
      .waitFor();
    // The steps are in a part that loads on demand.
    await page.getByRole('main').getByText('sh test.sh').first().waitFor();
    if (shots) await page.screenshot({ path: join(shots, `installed-${name}.png`) });
    assert.deepEqual(faults, []);
    await page.close();
    console.log(`${name}: the cockpit shows the merged run`);
  }
} finally {
  await browser.close();
}
