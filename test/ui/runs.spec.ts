import { gate } from '../support/world';
import { box, expect, go, shoot, test } from './support';

const FIX = `Explore:"Find why the login test fails":cause ->
@try(max=3) ->
general-purpose:"Fix this: {cause}" ->
Bash:"echo running the tests; test -e fixed" (if failed)~> @try ->
[ code-reviewer:"Review the change" || Bash:"echo linting; until [ -e go ]; do sleep 0.1; done" ] ->
@review(timeout=2h):"Commit it?" ->
Bash:"echo committed"`;

test('a run is followed live, on its graph, in the grid and on its timeline', async ({
  page,
  world,
  visit,
}) => {
  const reviewing = gate();
  let fixes = 0;
  world.model.script = async ({ prompt, turn }) => {
    const usage = { input_tokens: 9000, output_tokens: 700 };
    if (prompt.includes('Find why'))
      return {
        usage,
        text: 'The session expires by the **local** clock in `auth/session.ts`, and the test sets UTC.',
      };
    if (prompt.includes('Review'))
      return reviewing.opened.then(() => ({
        usage,
        text: 'No faults found. Expiry is now compared in UTC, and a test covers midnight.',
      }));
    if (turn > 1) return { usage, text: 'Expiry now uses UTC.' };
    return {
      usage,
      tools: [
        { name: 'bash', input: { command: ++fixes === 1 ? 'echo looking' : 'touch fixed; echo patched' } },
      ],
    };
  };
  const folder = world.folder();
  await folder.start(FIX, { id: 'fix-login' });
  await visit(folder, 'runs/fix-login');
  await expect(box(page, 'general-purpose')).toContainText('×2');
  await expect(box(page, 'code-reviewer').getByLabel('running')).toBeVisible();
  await expect(box(page, 'Explore')).toContainText('$0.0');

  await box(page, 'general-purpose').click();
  const step = page.getByRole('region', { name: 'Step' });
  await expect(step).toContainText('Fix this: The session expires');
  await step.getByText('touch fixed').click();
  await expect(step.getByText('patched', { exact: true })).toBeVisible();
  await step.getByLabel('Pass or item').selectOption({ index: 0 });
  await expect(step).toContainText('echo looking');

  await go(page, 'Live');
  await expect(page.locator('.pane')).toHaveCount(2);
  const pane = page.getByRole('region', { name: 'Bash of fix-login' });
  await expect(pane).toContainText('linting');
  await shoot(page, 'grid');
  const { width } = (await pane.boundingBox())!;
  await page.getByRole('separator').press('ArrowLeft');
  await expect.poll(async () => (await pane.boundingBox())!.width).not.toBe(width);
  await pane.getByLabel('Full screen').click();
  await expect(page.locator('.pane:fullscreen')).toBeVisible();
  folder.write({ go: '' });
  reviewing.open();
  await expect(page.getByText('Nothing is running')).toBeVisible();

  await page.goBack();
  await expect(page.getByRole('button', { name: 'Approve' })).toBeEnabled();
  await box(page, 'general-purpose').click();
  await expect(step).toContainText('Expiry now uses UTC');
  await shoot(page, 'run');
  await page.getByRole('button', { name: 'Approve' }).click();
  await page.getByRole('tab', { name: 'Timeline' }).click();
  await expect(page.getByText('completed', { exact: true })).toBeVisible();
  await expect(page.locator('.timeline > .lane').first()).toContainText('general-purpose');
  await expect(page.locator('.lanes .lane:not(.critical)')).toHaveCount(1);
  await expect(page.getByRole('link', { name: 'Temporal' })).toHaveAttribute('href', /workflows\/fix-login/);
  await shoot(page, 'timeline');
});

test('a failed run is found in the history, resumed, rerun from a step and cancelled', async ({
  page,
  world,
  visit,
}) => {
  const folder = world.folder();
  await folder.run('Bash:"true"', { id: 'fine' });
  await folder.run('Bash:"echo first >> log; until [ ! -e hold ]; do sleep 0.1; done" -> Bash:"cat needed"', {
    id: 'broken',
  });
  await visit(folder, 'runs');
  await expect(page.getByRole('row')).toHaveCount(3);
  await shoot(page, 'history');
  await page.getByLabel('status').selectOption('failed');
  await expect(page.getByRole('row')).toHaveCount(2);
  await page.getByRole('link', { name: 'broken' }).click();
  await expect(page.locator('aside')).toContainText('No such file');

  folder.write({ needed: 'It is there now', hold: '' });
  await page.getByRole('button', { name: 'Resume' }).click();
  await expect(page.locator('aside')).toContainText('ResultIt is there now');
  expect(folder.read('log')).toBe('first\n');

  await page.locator('.box.step').first().click();
  await page.getByRole('button', { name: 'Rerun from here' }).click();
  await expect.poll(() => folder.read('log')).toBe('first\nfirst\n');
  page.on('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expect(page.locator('.bar')).toContainText('cancelled');
});

test('of 2,000 steps, only those in view are drawn', async ({ page, world, visit }) => {
  const folder = world.folder();
  await folder.run(Array.from({ length: 2000 }, (_, index) => `@value:"number ${index}"`).join(' ->\n'), {
    id: 'long',
  });
  await visit(folder, 'runs/long');
  await expect(box(page, 'number 0').getByLabel('passed')).toBeVisible();
  expect(await page.locator('.box').count()).toBeLessThan(30);
  await page.getByRole('tab', { name: 'Timeline' }).click();
  await expect(page.locator('.lane').first()).toBeVisible();
  expect(await page.locator('.lane').count()).toBeLessThan(60);
});
