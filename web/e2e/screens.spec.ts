// Every screen, wide and on a phone, light and dark, in both languages: none fails axe or spills sideways.
// With FLOWSMITH_SHOTS set, each is saved for a person to look at.

import { fillWithSchedules, fillWithWork } from './sample';
import { accessible, expect, shoot, test } from './world';

const SETTINGS =
  'general agents models proxies work credentials memory gates skills mcp plugins meters remote bots import usage storage file';

/** To save time, these are light in English and dark in Chinese. */
const HALVED = /^(automations|outside|project|settings-(credentials|gates|remote|bots))/;

test.use({ agents: ['claude', 'codex'] });

for (const width of [1440, 390]) {
  test(`every screen at ${width} px`, async ({ page, world }) => {
    test.slow();
    await page.setViewportSize({ width, height: width > 400 ? 900 : 844 });
    const { workspace, inPlace, talk, asking, merged, waiting, working } = await fillWithWork(world);
    await expect.poll(async () => (await world.call('gate/list')).length).toBe(2);
    await fillWithSchedules(world);
    /** Each with its address, and text that shows once it has loaded. */
    const screens = [
      ['home', '/', 'node --test'],
      ['workspaces', '/workspaces', 'storefront'],
      ['new-chat', `/w/${workspace}`, 'Claude Code'],
      ['chat', `/s/${talk}`, 'Shall I start a run'],
      ['permission', `/s/${asking}`, 'npm publish'],
      ['chats', '/chats', 'Publish the cart widget'],
      ['changes', `/w/${workspace}/changes`, '20 to a page'],
      ['files', `/w/${workspace}/files?project=shop-api&path=src/users.js`, 'findUser'],
      ['runs', '/runs', 'Document the cart'],
      ['run-waiting', `/r/${waiting}`, 'node --test'],
      ['run-changes', `/r/${waiting}/changes`, 'MAX_LIMIT'],
      ['run-working', `/r/${working}`, 'Claude Code'],
      ['run-merged', `/r/${merged}`, 'Document the cart'],
      ['automations', '/automations', 'audit-licences'],
      ['automations-executions', '/automations/executions?open=2', 'mirror'],
      ['automations-spells', `/automations/spells?in=${inPlace}`, 'hooks.example.com'],
      ['automations-workers', '/automations/workers', 'daemon install'],
      ['outside', '/outside', 'Explain the cart'],
      ['outside-session', '/outside?session=claude/own', 'cart.jssrc/'],
      ['project-setup', '/project', '.claude/settings.json'],
      ['project-routing', `/project/routing?in=${inPlace}`, 'Document the cart'],
      ['project-audit', '/project/audit', 'instructions'],
      ['project-doctor', '/project/doctor', 'git'],
      ...SETTINGS.split(' ').map((pane) => [`settings-${pane}`, `/settings/${pane}`, '']),
    ];

    for (const language of ['en', 'zh'] as const) {
      await world.open('/', { language, theme: 'system' });
      for (const [name, address, text] of screens) {
        await page.evaluate((to) => history.pushState(null, '', to), address);
        await expect(page.getByRole('main')).toContainText(text);
        await expect(page.getByRole('heading', { level: 1 })).toBeVisible();
        const themes = (['light', 'dark'] as const).filter(
          (it) => !HALVED.test(name) || (it === 'light') === (language === 'en'),
        );
        for (const theme of themes) {
          await page.emulateMedia({ colorScheme: theme });
          await expect(page.locator('html')).toHaveAttribute('data-theme', theme);
          await expect(page.getByRole('status', { name: /Loading|加载中/ })).toHaveCount(0);
          await test.step(`${name}, ${theme}, ${language}`, () => accessible(page));
          await shoot(page, `${name}-${width}-${theme}-${language}`);
        }
        const spill = await page.getByRole('main').evaluate((main) => main.scrollWidth - main.clientWidth);
        expect(spill, `${name} spills sideways`).toBe(0);
      }
    }
  });
}
