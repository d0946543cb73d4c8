import type { Locator, Page } from '@playwright/test';
import { gate } from '../support/world';
import { box, expect, go, shoot, test } from './support';

const textOf = (page: Page) => page.getByLabel('Flow text');
const step = (page: Page, name: string) => page.getByRole('toolbar').getByRole('button', { name });
const inStep = (page: Page) => expect(page.locator('.canvas')).toHaveAttribute('aria-busy', 'false');

async function change(page: Page, fields: Record<string, string>, result: string) {
  await inStep(page);
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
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

test('typing outlasts another step, a change on disk, another screen and the tab; a conflict keeps both', async ({
  page,
  context,
  world,
  visit,
}) => {
  const saved = (...prompts: string[]) =>
    `\ufeff${prompts.map((prompt) => `Bash:"${prompt}"`).join(' ->\r\n')}\r\n`;
  const project = world.project({ 'a.flow': saved('one', 'two', 'old') });
  const prompt = page.getByLabel('Prompt or command');
  await visit(project, 'editor/a.flow');
  await expect(box(page, 'old')).toBeVisible();
  project.write({ 'a.flow': saved('one', 'two', 'three') });
  await box(page, 'three').click();
  await prompt.fill('three, typed');
  await box(page, 'two').click();
  await expect(prompt).toHaveValue('two');
  await prompt.press('End');
  await page.keyboard.type(', ha');
  project.write({ 'a.flow': saved('zero', 'one, theirs', 'two', 'three') });
  await expect(box(page, 'one, theirs')).toBeVisible();
  await page.keyboard.type('lf');
  await expect(prompt).toHaveValue('two, half');

  await go(page, 'Editor');
  await page.getByRole('link', { name: 'a.flow Not saved' }).click();
  await box(page, 'zero').click();
  await prompt.fill('zero, mine');
  const address = page.url();
  await page.close();
  project.write({ 'a.flow': saved('zero, theirs', 'one, again', 'two', 'three') });

  const tab = await context.newPage();
  await tab.goto(address);
  await expect(tab.locator('.clash pre')).toHaveText(['Bash:"zero, mine" ->', 'Bash:"zero, theirs" ->']);
  await shoot(tab, 'conflict');
  await tab.keyboard.press('ControlOrMeta+s');
  await expect(tab.getByText('First choose which lines to keep')).toBeVisible();
  await tab.getByRole('button', { name: 'Keep both' }).click();
  await tab.keyboard.press('ControlOrMeta+s');
  await expect(tab.getByText('First remove the lines that mark')).toBeVisible();
  for (const mark of ['<<<<<<< mine', '=======', '>>>>>>> on disk']) {
    await textOf(tab).getByText(mark).click();
    await tab.keyboard.press('ControlOrMeta+Shift+k');
  }
  await tab.keyboard.press('ControlOrMeta+s');
  await expect
    .poll(() => project.read('a.flow'))
    .toBe(saved('zero, mine', 'zero, theirs', 'one, again', 'two, half', 'three, typed'));
});

const CHECKS = `Bash:"install" ->
[ Bash:"lint" || Bash:"build" ] ->
Explore:"Find it":where ->
# Why we tidy
Bash:"tidy" -> # and when
Bash:"test {where}" ->
(if passed)~> Bash:"ship"
`;

test('gestures keep what steps refer to, and the keys and Fit view work wherever the focus is', async ({
  page,
  world,
  visit,
}) => {
  const long = Array.from({ length: 200 }, (_, index) => `Bash:"step ${index}"`).join(' ->\n');
  const project = world.project({ 'a.flow': CHECKS, 'long.flow': long });
  const press = (name: string) => page.getByRole('button', { name }).click();
  const wire = async (from: Locator, to: string, result: string) => {
    await inStep(page);
    await press('Fit view');
    await from.locator('.source').dragTo(box(page, to), { steps: 5 });
    await expect(textOf(page)).toContainText(result);
  };
  const check = gate();
  await page.route('**/flows/check', (route) => check.opened.then(() => route.continue()));
  await visit(project, 'editor/a.flow');
  await expect(page.getByLabel('Loading the graph')).toBeVisible();
  check.open();

  await box(page, 'test {where}').click();
  await step(page, 'Wait').click();
  await expect(page.getByRole('alert')).toContainText('(if passed) on line 7 is about Bash on line 6');
  await shoot(page, 'doubt');
  await expect(textOf(page)).not.toContainText('@wait');
  await press('Do it anyway');
  await expect(box(page, '@wait')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+z');
  await expect(textOf(page)).not.toContainText('@wait');

  await inStep(page);
  await press('Fit view');
  await box(page, 'Find it').click();
  await change(page, { Model: 'haiku', 'Keep its output as': 'spot' }, 'Explore(model=haiku):"Find it":spot');
  await page.keyboard.press('Tab');
  await expect(page.getByRole('alert')).toContainText('would come from nothing');
  await press('Undo it');

  await inStep(page);
  await press('Fit view');
  await box(page, 'ship').click();
  await page.keyboard.press('Delete');
  await expect(textOf(page)).not.toContainText('ship');
  await wire(page.locator('[data-id$="_end"]'), 'install', '] (if failed)~> @again');
  await wire(box(page, 'install'), 'tidy', '"install" -># Why');
  await page.keyboard.press('Escape');
  await expect(page.getByLabel('Properties')).toBeHidden();
  await page.keyboard.press('ControlOrMeta+s');
  await expect.poll(() => project.read('a.flow')).toBe(`@again(max=3) ->
Bash:"install" ->
# Why we tidy
Bash:"tidy" -> # and when
[ Bash:"lint" || Bash:"build" ] (if failed)~> @again ->
Explore(model=haiku):"Find it":where ->
Bash:"test {where}"
`);

  await go(page, 'Editor');
  await page.getByRole('link', { name: 'long.flow' }).click();
  await inStep(page);
  await press('Fit view');
  for (const name of ['step 0', 'step 199']) await expect(box(page, name)).toBeInViewport();
  await shoot(page, 'long');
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
