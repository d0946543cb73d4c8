import type { Page } from '@playwright/test';
import { repository, task } from '../plans/support';
import { gate } from '../support/world';
import { expect, go, shoot, test } from './support';

const entry = (page: Page, name: string) => page.getByRole('listitem').filter({ hasText: name });

test('schedules, triggers and queues are told in words, and a button acts once', async ({
  page,
  world,
  visit,
}) => {
  const project = world.project({ 'once.flow': '@value:"once"' });
  const tenuto = project.client();
  await tenuto.schedules.add({ text: '@schedule("0 8 1 1 *", tz="UTC")\nBash:"exit 3"', name: 'report' });
  await tenuto.triggers.add({ text: '@on(file="inbox/*.md")\n@value:"{event.path}"', name: 'intake' });
  const queue = { name: 'deploys' };
  // A free place goes to whichever run joins first.
  await (await project.start('@review', { id: 'first', queue })).nextQuestion();
  await project.start('@review', { id: 'second', queue });
  const posts: string[] = [];
  page.on('request', (sent) => sent.method() === 'POST' && posts.push(sent.url().replace(/.*\//, '')));
  const listing = gate();
  await page.route('**/api/schedules', (route) => listing.opened.then(() => route.continue()));
  await visit(project, 'schedules');
  await expect(page.getByRole('progressbar', { name: 'Loading schedules' })).toBeVisible();
  listing.open();

  const report = entry(page, 'report');
  await expect(report).toContainText(/at 08:00 on the 1st of January.*Next runIn .* 1 Jan.*08:00.*None yet/);
  await expect(entry(page, 'intake')).toContainText('For each new or changed file in inbox/*.md');
  await expect(page.getByRole('row').filter({ hasText: 'second' })).toContainText('1st in deploys');
  await report.getByRole('button', { name: 'Run now' }).dblclick();
  await expect(report).toContainText(/Last runfailed.*Started/);
  // The second half of a slow double-click lands on Resume.
  await report.getByRole('button', { name: 'Pause' }).click();
  await report.getByRole('button', { name: 'Resume' }).click({ trial: true });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect(report).toContainText('None until it is resumed');
  await shoot(page, 'schedules');
  page.once('dialog', (dialog) => dialog.accept());
  await entry(page, 'intake').getByRole('button', { name: 'Remove' }).click();
  await expect(entry(page, 'intake')).toHaveCount(0);
  await page.evaluate(`location.hash = '#/editor/once.flow'`);
  await page.getByRole('button', { name: 'Run', exact: true }).dblclick();
  await expect(page).toHaveURL(/#\/runs\/once-/);
  expect(posts.filter((post) => post !== 'check')).toEqual(['trigger', 'pause', 'remove', 'runs']);

  // The server has a guard of its own, for requests that do get past the page's.
  const [one, other] = await page.evaluate<object[]>(`Promise.all([1, 2].map(() =>
    fetch('/api/runs' + location.search, { method: 'POST', body: '{"path": "once.flow"}' }).then((reply) => reply.json())))`);
  expect(one).toEqual({ id: expect.stringMatching(/^once-/) });
  expect(other).toEqual(one);
  const flows = async () =>
    (await tenuto.list()).map(({ flow }) => flow).filter((flow) => /once|report/.test(flow));
  await expect.poll(flows).toEqual(['once', 'once', 'report']);
});

test('on a phone, Runs keeps its place, and an endpoint is added, edited and removed', async ({
  page,
  world,
  visit,
}) => {
  const before = '# Ours\nbudget: 5 # a night\n';
  const project = world.project({ '.tenuto/config.yaml': before });
  const tenuto = project.client();
  const ids = Array.from({ length: 12 }, (_, index) => `fine-${index}`);
  await Promise.all(ids.map(async (id) => (await tenuto.start({ text: '@value:"fine"' }, { id })).result()));
  await project.start('@review', { id: 'open' });
  await page.setViewportSize({ width: 375, height: 400 });
  await visit(project, 'runs');
  await page.getByLabel('status').selectOption('completed');
  const main = page.getByRole('main');
  const expectPlace = async (top: number) => {
    await expect(page.getByRole('row')).toHaveCount(13);
    await expect(page.getByLabel('status')).toHaveValue('completed');
    await expect.poll(() => main.evaluate(({ scrollTop }) => scrollTop)).toBe(top);
  };
  await expectPlace(0);
  await expect(page.getByRole('progressbar')).toHaveCount(0);
  await main.evaluate((element) => element.scrollTo(0, 200));
  await page.getByRole('row').nth(5).getByRole('link').click();
  await expect(page.locator('.bar')).toContainText('fine-');
  await page.goBack();
  await expectPlace(200);
  await main.evaluate((element) => element.scrollTo(0, 150));
  await expect(page).toHaveURL(/#\/runs\?status=completed&top=150$/);
  await page.reload();
  await expectPlace(150);

  await page.setViewportSize({ width: 375, height: 700 });
  await page.getByRole('button', { name: 'More' }).click();
  await go(page, 'Agents');
  await expect(page.getByRole('link', { name: 'Cost' })).toBeHidden();
  await expect(entry(page, 'gemini')).toContainText('is not on the PATH');
  await page.getByRole('button', { name: 'Add an endpoint' }).click();
  await page.getByLabel('Name').fill('local');
  await page.getByLabel('URL').fill(`${world.model.url}/v1`);
  await page.getByLabel('The variable').fill('gsk_madeUp7Qx2Lp9Zk4Vb8Nm3Rt6Yw1Hs5D');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('alert')).toHaveText(
    'keyVariable: expected the name of a variable, not the key itself',
  );
  expect(project.read('.tenuto/config.yaml')).toBe(before);
  await expect(page.getByLabel('The variable')).toHaveValue('');
  await expect(page.getByLabel('Protocol')).toBeInViewport({ ratio: 1 });
  await shoot(page, 'endpoint');
  await page.getByLabel('The variable').fill('LOCAL_KEY');
  await page.getByRole('button', { name: 'Save' }).click();

  const local = entry(page, 'LOCAL_KEY is not set');
  await local.getByRole('button', { name: 'Edit' }).click();
  await page.getByLabel('Model').fill('coder');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(local).toContainText('coder');
  expect(project.read('.tenuto/config.yaml')).toBe(
    `${before}endpoints:\n  local:\n    url: ${world.model.url}/v1\n    keyVariable: LOCAL_KEY\n    model: coder\n`,
  );
  expect(await main.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
  page.once('dialog', (dialog) => dialog.accept());
  await local.getByRole('button', { name: 'Remove' }).click();
  await expect(local).toHaveCount(0);
  expect(project.read('.tenuto/config.yaml')).toBe(`${before}endpoints: {}\n`);
});

test('of 200 plans, only the one that is shown is worked out', async ({ page, world, visit }) => {
  const plans = Array.from({ length: 200 }, (_, index) => [`p${index}`, { tasks: [task(`t${index}`)] }]);
  const project = repository(world, { ...Object.fromEntries(plans), broken: { tasks: 'none' } });
  const asked = new Set<string>();
  page.on('request', (sent) => sent.url().includes('/api/plans') && asked.add(new URL(sent.url()).pathname));
  await visit(project, 'plans/p7');
  await expect(page.getByText('Build t7.')).toBeVisible();
  await page.getByRole('combobox').selectOption('broken');
  await expect(page.getByRole('alert')).toContainText('tasks');
  expect([...asked]).toEqual(['outlines', 'p7/view', 'broken/view'].map((path) => `/api/plans/${path}`));
});
