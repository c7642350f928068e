// The libraries and the visual editor, against the real daemon and the files that it keeps.

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { accessible, expect, shoot, test, type World } from './world';

type Within = Page | Locator;

const group = (within: Within, name: string) => within.getByRole('group', { name, exact: true });
const button = (within: Within, name: string | RegExp) => within.getByRole('button', { name, exact: true });
const field = (within: Within, name: string) => within.getByRole('textbox', { name, exact: true });
const stages = (page: Page) => page.getByRole('button', { name: /^Stage \d/ }).locator('strong');
const read = (world: World, path: string) => readFileSync(join(world.home, path), 'utf8');
const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

const OURS = `# How we ship.
version: 1
name: ours
stages:
  # Ask first.
  - requirement
  - { stage: design, instructions: Prefer boring choices. }
  - develop # the long one
hooks:
  - { id: lint, title: Lint, when: after-stage, stage: develop, run: "true" }
`;
const DOCS =
  'version: 1\ntitle: Write the docs\ndescription: Brings the manual up to date.\nprompt: Document it.\n';
const NOTES =
  'version: 1\ntitle: Release notes\nwhen: after-run\nprompt: Update CHANGELOG.md\ntools: [read, edit]\n';

async function choose(page: Page, menu: string | RegExp, item: string | RegExp): Promise<void> {
  await button(page, menu).click();
  await page
    .getByRole('menuitem', { name: item })
    .or(page.getByRole('menuitemradio', { name: item }))
    .click();
}

async function name(page: Page, text: string): Promise<void> {
  await field(page.getByRole('dialog'), 'Name').fill(text);
  await page.keyboard.press('Enter');
}

async function save(page: Page): Promise<void> {
  await button(page, 'Save').click();
  await expect(page.getByText('Unsaved')).toBeHidden();
}

async function look(page: Page, name: string): Promise<void> {
  await accessible(page);
  await shoot(page, `library-${name}`);
}

test('the visual editor changes the file, and keeps its comments and line ends', async ({ page, world }) => {
  world.write(join(world.home, 'workflows/ours.yaml'), windows(OURS));
  world.write(join(world.home, 'stages/docs.yaml'), DOCS);
  world.write(join(world.home, 'hooks/notes.yaml'), NOTES);
  await world.call('workspace/create', { isolation: 'none', folders: [world.repo] });
  await world.open('/');
  await page.getByRole('link', { name: 'Library' }).click();
  await expect(group(page, 'standard')).toBeVisible();
  await look(page, 'workflows');
  await group(page, 'ours').getByRole('link').click();
  await page.getByRole('switch', { name: 'Go on by itself' }).click();

  await choose(page, 'Add a stage', /^docs/);
  await expect(field(page, 'Prompt')).toHaveValue('Document it.');
  await expect(group(page, 'Prompt')).toContainText('Inherited');
  await field(page, 'Title').fill('');
  await field(page, 'Title').pressSequentially('Docs: 手册');
  await expect(group(page, 'Title')).toContainText('In the library: Write the docs');
  await choose(page, /^Tier: /, 'Read only');
  await button(page, 'Inherit Tier again').click();
  await look(page, 'stage');
  await button(page, /^Stage 2/).click();
  await field(page, 'Document').fill('');
  await expect(button(page, /^Stage 2/)).toContainText('Problem');
  await button(page, 'Inherit Document again').click();
  await expect(field(page, 'Document')).toHaveValue('forge-docs/design.md');
  await button(page, /^Stage 4 Docs: 手册/).press('Alt+ArrowUp');
  await page.keyboard.press('Alt+ArrowUp');
  await expect(button(page, /^Stage 2 Docs: 手册/)).toBeFocused();
  await button(page, /^Stage 2/).dragTo(button(page, /^Stage 3/));
  await expect(stages(page).nth(2)).toHaveText('Docs: 手册');

  await button(page, /^Stage 1/).press('Delete');
  await expect(stages(page)).toHaveCount(3);
  await button(page, 'Undo').click();
  await button(page, /^Stage 4/).click();
  await field(page, 'Id').fill('design');
  await expect(page.getByText('Another stage or hook has this id.')).toBeVisible();
  await field(page, 'Id').fill('build');
  await choose(page, 'Add a hook: Before the run', /^notes/);
  await page.getByRole('checkbox', { name: 'Search' }).click();
  await look(page, 'hook');

  await page.reload();
  await expect(button(page, 'Hook Release notes')).toBeVisible();
  expect(read(world, 'workflows/ours.yaml')).toBe(windows(OURS));
  await save(page);
  expect(read(world, 'workflows/ours.yaml')).toBe(
    windows(`# How we ship.
version: 1
name: ours
auto: true
stages:
  # Ask first.
  - requirement
  - { stage: design, instructions: Prefer boring choices. }
  - stage: docs
    title: "Docs: 手册"
  - stage: develop # the long one
    id: build
hooks:
  - { id: lint, title: Lint, when: after-stage, stage: build, run: "true" }
  - id: notes
    when: before-run
    title: Release notes
    prompt: Update CHANGELOG.md
    tools: [read, edit, grep]
`),
  );

  await choose(page, 'Add a stage', 'A custom stage');
  await field(page, 'Prompt').fill('Measure it.\nThen report.');
  await button(page, 'Save to the library').click();
  await name(page, 'measure');
  await expect(group(page, 'Prompt')).toContainText('Inherited');
  expect(read(world, 'stages/measure.yaml')).toBe('version: 1\nprompt: |-\n  Measure it.\n  Then report.\n');
  await button(page, 'Save and run').click();
  await expect(button(page.getByRole('dialog'), /^Workflow: ours/)).toBeVisible();
  expect(read(world, 'workflows/ours.yaml')).toContain('  - id: custom\r\n    stage: measure\r\n');
});

test('a change on disk shows, is never overwritten unasked, and problems are told by line', async ({
  page,
  world,
}) => {
  const file = join(world.home, 'workflows/ours.yaml');
  world.write(file, OURS);
  await world.open('/library/workflows/user?name=ours', { theme: 'dark' });
  await expect(stages(page)).toHaveCount(3);
  world.write(file, OURS.replace('hooks:', '  - review\nhooks:'));
  await expect(stages(page)).toHaveCount(4);

  await field(page, 'Description').fill('Mine');
  await page.getByRole('link', { name: 'Workflows', exact: true }).click();
  await expect(group(page, 'ours')).toContainText('Unsaved');
  world.write(file, `${OURS}# Theirs.\n`);
  await page.goBack();
  await page.getByText('The file on disk').click();
  await expect(page.getByText('# Theirs.')).toBeVisible();
  await expect(button(page, 'Save')).toBeDisabled();
  await page.keyboard.press('Control+s');
  await look(page, 'conflict');
  expect(read(world, 'workflows/ours.yaml')).toContain('# Theirs.');
  await button(page, 'Overwrite').click();
  await expect.poll(() => read(world, 'workflows/ours.yaml')).toContain('description: Mine');

  await page.getByRole('radio', { name: 'YAML' }).click();
  await field(page, 'YAML').fill(OURS.replace('instructions', 'instrctions'));
  const problem = page.getByRole('region', { name: 'Problems' }).getByRole('button');
  await expect(problem).toContainText(/Line 7.*instrctions/);
  await button(page, 'Save').click();
  await expect(page.getByText('Not saved.')).toBeVisible();
  await page.getByRole('radio', { name: 'Visual' }).click();
  await expect(button(page, /^Stage 2/)).toContainText('Problem');
  await problem.click();
  await expect(field(page, 'YAML')).toBeFocused();
  await look(page, 'yaml');
  await page.keyboard.type('  - design');
  await expect(problem).toBeHidden();

  rmSync(file);
  await button(page, 'Create it again').click();
  await expect(page.getByText('Unsaved')).toBeHidden();
  expect(read(world, 'workflows/ours.yaml')).toContain('  - requirement\n  - design\n');

  await world.open('/library/workflows/built-in?name=default');
  await expect(page.getByRole('region', { name: 'Outline' })).toContainText('until_green');
  await expect(field(page, 'YAML')).not.toBeEditable();
  await look(page, 'steps');
});

test('entries are made, copied, renamed and deleted, and a deleted stage leaves its users working', async ({
  page,
  world,
}) => {
  world.write(join(world.home, 'workflows/ours.yaml'), OURS.replace('hooks:', '  - docs\nhooks:'));
  world.write(join(world.home, 'workflows/broken.yaml'), 'stages: [a\n');
  world.write(join(world.home, 'stages/docs.yaml'), DOCS);
  await world.call('workspace/create', { isolation: 'none', folders: [world.repo] });
  await world.open('/library/templates');
  const template = page.getByRole('article').first();
  await expect(template.getByRole('listitem')).not.toHaveCount(0);
  const count = await template.getByRole('listitem').count();
  await look(page, 'templates');
  await button(template, 'Use').click();
  await name(page, 'OURS');
  await expect(page.getByText('There is already one named ours.')).toBeVisible();
  await name(page, '../out');
  await expect(page.getByRole('dialog').getByRole('alert')).toBeVisible();
  await name(page, '发布');
  await expect(stages(page)).toHaveCount(count);
  await field(page, 'Description').fill('Kept through a rename');
  await choose(page, 'Actions for 发布', 'Rename');
  await name(page, 'release');
  await expect(page.getByRole('heading', { name: 'release', level: 1 })).toBeVisible();
  await save(page);
  expect(read(world, 'workflows/release.yaml')).toContain('Kept through a rename');
  expect(existsSync(join(world.home, 'workflows/发布.yaml'))).toBe(false);

  await page.getByRole('link', { name: 'Workflows', exact: true }).click();
  await expect(group(page, 'broken')).toContainText(/\d+:\d+/);
  await choose(page, /^Project files of: /, 'api');
  await button(page, 'New workflow').click();
  await page.getByRole('radio', { name: 'In api' }).click();
  await name(page, 'team');
  await expect(stages(page)).toHaveCount(3);
  expect(existsSync(join(world.repo, '.flowsmith/workflows/team.yaml'))).toBe(true);

  await world.open('/library/stages');
  await choose(page, 'Actions for review', 'Duplicate');
  await name(page, 'quick-review');
  await page.getByRole('checkbox', { name: 'Performance' }).click();
  await look(page, 'own-stage');
  await save(page);
  expect(read(world, 'stages/quick-review.yaml')).toMatch(/lenses: \[correctness, security, conventions\]/);
  await page.getByRole('link', { name: 'Stages', exact: true }).click();
  await choose(page, 'Actions for docs', 'Delete');
  await expect(page.getByRole('dialog')).toContainText('The workflow ours uses this stage. It keeps working');
  await look(page, 'delete');
  await button(page.getByRole('dialog'), 'Delete').click();
  await expect(group(page, 'docs')).toBeHidden();
  await page.getByRole('link', { name: 'Workflows', exact: true }).click();
  await expect(group(page, 'ours')).toContainText('Write the docs');
  await expect(group(page, 'ours')).toContainText('its last version is used');
  await look(page, 'problems');
});

test('a new workspace gets a copy of the hooks that are ticked', async ({ page, world }) => {
  world.write(join(world.home, 'hooks/notes.yaml'), NOTES);
  await world.open('/library/hooks');
  await button(page, 'New hook').click();
  await name(page, 'prepare');
  await choose(page, /^When: /, 'In a new workspace');
  await field(page, 'Command').fill('echo ready > ready.txt');
  await page.getByRole('radio', { name: 'Agent' }).click();
  await page.getByRole('radio', { name: 'Command' }).click();
  await field(page, 'Command').press('Control+s');
  await expect(page.getByText('Unsaved')).toBeHidden();
  expect(read(world, 'hooks/prepare.yaml')).toBe(
    'version: 1\nwhen: new-workspace\nrun: echo ready > ready.txt\n',
  );

  await choose(page, 'New workspace', 'New workspace');
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('textbox').first().fill(world.repo);
  await dialog.getByRole('checkbox', { name: 'prepare' }).click();
  await look(page, 'new-workspace');
  await button(dialog, 'Create').click();
  const hooks = page.getByRole('region', { name: 'Hooks' });
  await expect(hooks).toContainText('prepare');
  await expect(hooks).not.toContainText('notes');
  await expect(page.getByRole('link', { name: /^ready\.txt/ })).toBeVisible();
  await choose(page, 'Copy a hook from the library', /^notes/);
  await expect(hooks).toContainText('Release notes');
  await look(page, 'inspector');
  await button(hooks, /prepare$/).click();
  await button(dialog, 'Remove').click();
  await expect(hooks).not.toContainText('prepare');
});

test('a hook that fails in a new workspace shows there', async ({ page, world }) => {
  world.write(join(world.home, 'hooks/deps.yaml'), 'version: 1\nwhen: new-workspace\nrun: exit 3\n');
  const { id } = await world.call('workspace/create', {
    isolation: 'worktree',
    folders: [world.repo],
    hooks: ['deps'],
  });
  await world.open(`/w/${id}`);
  await expect(page.getByRole('main').getByRole('alert')).toContainText('A hook failed');
  await look(page, 'failed-hook');
  await button(page, 'Show the hook').click();
  await expect(page.getByRole('article')).toContainText('exited with 3');
});

test('names that are still in their field are saved, and unknown ones are pointed out', async ({
  page,
  world,
}) => {
  world.write(join(world.home, 'stages/docs.yaml'), DOCS);
  await world.open('/library/stages/user?name=docs');
  await page.getByRole('combobox', { name: 'Skills' }).fill('tidy, brief');
  await page.keyboard.press('Control+s');
  await expect.poll(() => read(world, 'stages/docs.yaml')).toContain('skills: [tidy, brief]');
  await expect(group(page, 'Skills')).toContainText('Not found here: tidy, brief');
});

test('the library fits a phone, in Chinese', async ({ page, world }) => {
  world.write(join(world.home, 'workflows/ours.yaml'), OURS);
  await page.setViewportSize({ width: 390, height: 800 });
  await world.open('/', { language: 'zh', theme: 'dark' });
  await page.getByRole('link', { name: '资源库' }).click();
  await expect(group(page, 'ours')).toBeVisible();
  await expect(group(page, 'standard')).toContainText(/从需求到评审.*需求设计/);
  await look(page, 'phone-list');
  await group(page, 'ours').getByRole('link').click();
  await expect(button(page, '钩子 Lint')).toBeVisible();
  await look(page, 'phone-pipeline');
  await button(page, /^阶段 2/).click();
  await expect(field(page, '标题')).toBeInViewport({ ratio: 1 });
  await look(page, 'phone-form');
});
