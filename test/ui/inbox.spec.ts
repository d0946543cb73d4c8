import { hire, repository, task } from '../plans/support';
import { expect, go, shoot, test } from './support';

test('a question arrives with what is needed to decide, and is answered from the keyboard', async ({
  page,
  world,
  visit,
}) => {
  world.model.script = ({ turn }) =>
    `## Draft ${turn}\n\nI changed the **greeting**.\n\n- It is shorter\n- It names the shop`;
  const repo = repository(world).write({ 'mine.txt': 'Not the work of the run.\n' });
  await visit(repo);
  await expect(page.getByText('Nothing waits for you')).toBeVisible();
  await shoot(page, 'inbox-empty');

  const handle = await repo.start(
    'Bash:"echo A fine shop. > README.md" -> Plan -> @review(timeout=2h):"Ship it?":note',
    { id: 'release' },
  );
  const card = page.getByRole('article');
  await expect(card.getByRole('heading', { name: 'Draft 1' })).toBeVisible();
  await expect(card.getByRole('timer')).toContainText('1h 59m');
  await expect(page).toHaveTitle('(1) Tenuto');
  await card.getByText('The diff').click();
  await expect(card.locator('.added')).toHaveText('+A fine shop.');
  await shoot(page, 'inbox');

  await card.getByLabel('Note').fill('Say more');
  await card.getByRole('button', { name: 'Try again' }).click();
  await expect(card.filter({ hasText: 'review-2' }).getByRole('button', { name: 'Approve' })).toBeEnabled();
  expect(JSON.stringify(world.model.requests.at(-1)!.body)).toContain('Say more');
  for (const key of ['j', 'n', ...'after lunch', 'Escape', 'a']) await page.keyboard.press(key);
  expect(await handle.result()).toMatchObject({ status: 'completed', vars: { note: 'after lunch' } });
  await expect(card).toHaveCount(0);
});

test('a form and a choice are answered at phone width', async ({ page, world, visit }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  const folder = world.folder();
  const handle = await folder.start(`
    @ask-human(fields={region: "eu"|"us", replicas: number, canary: boolean, owners: [string]}):"How should it be deployed?":form ->
    @ask-human(choices=["Now", "Tonight"]):"When?":when`);
  await visit(folder);
  await page.getByLabel('region').selectOption('us');
  await page.getByLabel('replicas').fill('3');
  await page.getByLabel('canary').check();
  await page.getByLabel('owners').fill('web\nops');
  expect(await page.evaluate('document.querySelector("main").scrollWidth')).toBe(375);
  await shoot(page, 'phone');
  await page.getByRole('button', { name: 'Send' }).click();
  await page.getByRole('button', { name: 'Tonight' }).click();
  expect((await handle.result()).vars).toEqual({
    form: { region: 'us', replicas: 3, canary: true, owners: ['web', 'ops'] },
    when: 'Tonight',
  });
});

test("an agent's text runs no script and loads no image, and a new question raises a notification", async ({
  page,
  context,
  world,
  visit,
}) => {
  await context.addInitScript(`window.raised = [];
    window.Notification = class { static permission = 'granted'; constructor(title, { body }) { raised.push(body); } }`);
  const pixel = `${world.model.url}/pixel.png`;
  world.model.script = () =>
    `<img src="${pixel}" onerror="window.ran = 1"><script>window.ran = 1</script>\n\n![chart](${pixel}) [link](javascript:window.ran=1)`;
  const folder = world.folder();
  await visit(folder);
  await expect(page.getByText('Nothing waits for you')).toBeVisible();
  await folder.start('Plan -> @review:"Fine?"');
  await expect(page.getByText('[image: chart]')).toBeVisible();
  await expect(page.locator('article :is(img, script, a[href^="javascript"])')).toHaveCount(0);
  expect(await page.evaluate('[window.ran, window.raised]')).toEqual([undefined, ['Fine?']]);
  expect(world.model.requests).toHaveLength(1);
});

test("a plan's items are closed on the first screen, and its page has the evidence and the draft", async ({
  page,
  world,
  visit,
}) => {
  hire(world, {
    report: (id) =>
      id === 'cart' ? { notes: [{ kind: 'decision', text: 'Prices are kept in cents' }] } : undefined,
    gap: (id) => (id === 'pay' ? 'A declined card is charged anyway' : undefined),
  });
  const phases = [
    { name: 'Basics', tasks: [task('cart'), task('pay', { criteria: 'A declined card is not charged' })] },
    { name: 'Extras', tasks: [task('refunds', { depends_on: 'pay' })] },
  ];
  const repo = repository(world, {
    shop: { goal: 'Let people buy things', max_fixes: 0, verify: 'test -e README.md', phases },
  });
  await repo.tenuto('plan', 'run', '--yes', '--mode', 'autonomous');
  await visit(repo);
  const items = page.getByRole('region', { name: 'Items of shop' });
  await expect(items).toContainText('Do you agree?Prices are kept in cents');
  await expect(items.locator('a[href^="#/runs/"]')).toHaveText((await repo.client().list())[0]!.id);
  await shoot(page, 'plan-items');
  await page.getByRole('button', { name: 'Done' }).click();
  await expect(page.getByText('Nothing waits for you')).toBeVisible();
  await go(page, 'Plans');
  await page.getByRole('button', { name: 'Undo' }).click();
  for (const text of [
    'Prices are kept in cents',
    'A declined card is charged anyway',
    'waits for pay',
    'Build the shop',
  ])
    await expect(page.getByText(text).first()).toBeVisible();
  await shoot(page, 'plans');
});

test('when the engine is down the page says so, and it recovers by itself', async ({
  page,
  world,
  visit,
}) => {
  const folder = world.folder();
  await (await folder.start('@review:"Still there?"')).nextQuestion();
  await visit(folder, 'runs');
  await expect(page).toHaveTitle('(1) Tenuto');
  await folder.tenuto('down');
  await expect(page.getByText('The engine is down')).toBeVisible();
  await go(page, 'Your turn');
  await expect(page.getByRole('article').getByRole('alert')).toContainText('was stopped');
  await folder.tenuto('up');
  await expect(page.getByText('The engine is down')).toBeHidden();
  await page.getByRole('button', { name: 'Approve' }).click();
  await expect(page.getByRole('row').filter({ hasText: 'completed' })).toBeVisible();
});
