import type { Page } from '@playwright/test';
import { box, expect, shoot, test } from './support';

const textOf = (page: Page) => page.getByLabel('Flow text');
const step = (page: Page, name: string) => page.getByRole('toolbar').getByRole('button', { name });
const inStep = (page: Page) => expect(page.locator('.canvas')).toHaveAttribute('aria-busy', 'false');

async function change(page: Page, fields: Record<string, string>, result: string) {
  await inStep(page);
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
  await page.getByRole('button', { name: 'Apply' }).click();
  await expect(textOf(page)).toContainText(result);
  await inStep(page);
}

test('a flow is built by dragging, and run with a form for its parameters', async ({
  page,
  world,
  visit,
}) => {
  const project = world.project();
  await visit(project, 'editor');
  await expect(page.getByText('lite-fix')).toBeVisible();
  await shoot(page, 'picker');
  await page.getByLabel('Name of the new flow').fill('greet');
  await page.getByRole('button', { name: 'Create' }).click();

  await inStep(page);
  await step(page, 'Command').dragTo(page.getByText('Drag a step here'));
  await expect(box(page, 'echo hello')).toBeVisible();
  await change(
    page,
    { 'Prompt or command': 'echo hello {{WHO}} | tee -a log', 'Keep its output as': 'greeting' },
    ':greeting',
  );
  await step(page, 'Command').dragTo(box(page, 'greeting'));
  await expect(page.locator('.box.step')).toHaveCount(2);
  await change(page, { 'Prompt or command': 'test $(wc -l < log) = 2 && echo {greeting}, twice' }, 'twice');

  await box(page, 'twice').locator('.source').dragTo(box(page, 'tee'), { steps: 5 });
  await expect(textOf(page)).toContainText('(if failed)~> @again');
  await inStep(page);
  await page.getByRole('button', { name: 'Save and run' }).click();
  await page.getByLabel('WHO').fill('world');
  await page.getByRole('button', { name: 'Start' }).click();
  await expect(page.locator('aside')).toContainText('Resulthello world, twice');
  expect(project.read('workflows/greet.flow')).toBe(
    '@again(max=3) ->\nBash:"echo hello {{WHO}} | tee -a log":greeting ->\nBash:"test $(wc -l < log) = 2 && echo {greeting}, twice" (if failed)~> @again\n',
  );
});

const RELEASE = `---
description: Test, and release what passes
---
# Both checks run at once.
[
  Bash:"npm test" ||
  code-reviewer:"Review what changed"
] ->
(if all success)~>
  @review:"Release it?" ->   # the last word
  Bash:"npm publish" ->
(else)~>
  @notify:"The release is held up"
`;

test("text and graph stay in step, a test's path shows, and the file keeps its comments and line ends", async ({
  page,
  world,
  visit,
}) => {
  const saved = (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
  const project = world.project({
    'release.flow': saved(RELEASE),
    'red.flow.test': '---\nflow: ./release.flow\nmocks: {Bash: {$fail: red}}\n---\n',
  });
  await visit(project, 'editor/release.flow');
  await page.getByLabel('Test', { exact: true }).selectOption('red.flow.test');
  await expect(box(page, 'npm test').getByLabel('failed')).toBeVisible();
  await expect(box(page, 'npm publish')).toHaveClass(/unreached/);
  await box(page, 'Release it?').click();
  await shoot(page, 'editor');

  await change(page, { Options: 'timeout=1h' }, 'timeout=1h');
  await textOf(page).press('ControlOrMeta+End');
  await page.keyboard.insertText('  -> Explor');
  await expect(page.getByLabel('Problems')).toContainText('did you mean `Explore`?');
  await page.keyboard.type('e');
  await expect(box(page, 'Explore')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+s');
  await expect
    .poll(() => project.read('release.flow'))
    .toBe(saved(`${RELEASE.replace('@review:', '@review(timeout=1h):')}  -> Explore`));
});

test('a file that changes on disk is followed, and never silently overwritten', async ({
  page,
  world,
  visit,
}) => {
  const project = world.project({ 'a.flow': 'Bash:"one"\n' });
  await visit(project, 'editor/a.flow');
  await expect(box(page, 'one')).toBeVisible();
  project.write({ 'a.flow': 'Bash:"two"\n' });
  await expect(box(page, 'two')).toBeVisible();

  await textOf(page).fill('Bash:"mine"');
  await expect(box(page, 'mine')).toBeVisible();
  project.write({ 'a.flow': 'Bash:"theirs"\n' });
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await expect(page.getByText('a.flow has changed on disk')).toBeVisible();
  expect(project.read('a.flow')).toBe('Bash:"theirs"\n');
  await page.getByRole('button', { name: 'Overwrite it' }).click();
  await expect.poll(() => project.read('a.flow')).toBe('Bash:"mine"');
});

test('a library flow is a start, and what it calls unfolds', async ({ page, world, visit }) => {
  await visit(world.project(), 'editor');
  await page.getByRole('button', { name: 'lite-fix' }).click();
  await expect(page.getByRole('heading', { name: 'workflows/lite-fix.flow' })).toBeVisible();
  await expect(page.locator('.box.step')).toHaveCount(2);
  await page.getByLabel('Fold or unfold').click();
  await expect(box(page, 'expert-code-implementer')).toBeVisible();
  await shoot(page, 'unfolded');
});
