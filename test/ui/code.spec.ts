import type { Page } from '@playwright/test';
import { gitIn, hire, task } from '../plans/support';
import { expect, shoot, test } from './support';

const SHOP = {
  'core/tax.ts': 'export function tax() {}',
  'core/old.ts': 'export function old() {}',
  'core/cart.ts': `import { tax } from './tax';\nexport class Cart { total() { tax(); } }`,
  'web/shop.ts': `import { Cart } from '../core/cart';\nexport function pay() { new Cart().total(); }`,
  'web/<b>old.js': `import '../core/old';\nexport function sum(cart) { cart.total(); }`,
  'web/about.ts': '',
};

const drawn = (page: Page, id: string) => page.locator('.code-box').getByTitle(id, { exact: true });
const listed = (page: Page, title: string) => page.getByRole('region', { name: title }).getByRole('button');

test('a person goes from folders down to symbols, and from a run to what it may break', async ({
  page,
  world,
  visit,
}) => {
  const project = world.project(SHOP);
  await visit(project, 'code');
  await expect(page.locator('.react-flow__edge')).toHaveCount(1);
  await page.getByRole('button', { name: 'Expand core' }).click();
  await page.getByRole('button', { name: 'Expand tax.ts' }).click();
  await drawn(page, 'core/tax.ts:tax').click();
  await expect(listed(page, 'Used by')).toHaveText([/Cart\.total/]);

  await page.keyboard.press('/');
  await page.keyboard.type('total');
  await page.getByRole('option', { name: 'Cart.total' }).click();
  await expect(drawn(page, 'core/cart.ts:Cart.total')).toBeInViewport();
  await expect(listed(page, 'Used by')).toHaveText([/pay/, /sum web\/<b>old\.js\s*guess/]);
  await shoot(page, 'code-map');

  await page.getByRole('button', { name: 'Focus' }).click();
  await expect(page.locator('.code-box b')).toHaveText(['pay', 'sum', 'Cart.total', 'tax']);
  await page.goBack();
  await expect(drawn(page, 'web/')).toBeVisible();

  const { id } = await project.run('Bash:"echo >> core/tax.ts; rm core/old.ts; echo hi > notes.txt"');
  await page.evaluate(`location.hash = '#/runs/${id}'`);
  await page.getByRole('link', { name: 'Changed code' }).click();
  await expect(listed(page, 'Changed')).toHaveText([/old\.ts.*deleted/, /tax\.ts.*modified/]);
  await expect(listed(page, 'Depend on them')).toHaveText([/<b>old\.js/, /cart\.ts/, /shop\.ts/]);
  await expect(page.getByText('also changed 1 file')).toBeVisible();
  await shoot(page, 'code-run');
});

test('it shows changes that are only in a worktree, or on a plan’s branch', async ({
  page,
  world,
  visit,
}) => {
  const plan = { tasks: [task('tax')] };
  const project = world.project({ ...SHOP, 'plans/shop/plan.yaml': JSON.stringify(plan) });
  const git = gitIn(project);
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message=Begin');

  const { id } = await project.run(
    'worktree(merge=false) => [ Bash:"cp core/cart.ts core/new.ts; echo >> core/tax.ts" ]',
  );
  await visit(project, `code/?run=${id}`);
  await expect(listed(page, 'Changed')).toHaveText([/new\.ts.*added/, /tax\.ts.*modified/]);
  await expect(page.getByText('These changes were made in the worktree of')).toBeVisible();
  await shoot(page, 'code-worktree');

  hire(world, { work: () => 'echo >> core/cart.ts' });
  const { handle } = await project.client().plans.run('shop', { endorsed: true });
  await handle.result();
  await page.evaluate(`location.hash = '#/code/?run=${handle.id}'`);
  await expect(listed(page, 'Changed')).toHaveText([/cart\.ts.*modified/]);
  await expect(listed(page, 'Depend on them')).toHaveText([/shop\.ts/, /old\.js.*guess/]);
});
