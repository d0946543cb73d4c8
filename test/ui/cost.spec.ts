import { addDays, dayOf, startOf } from '../../protocol/days';
import { SpendLog } from '../../record/spend-log';
import { expect, shoot, test } from './support';

test('the cost of nothing, of one run and of 200 flows is charted', async ({ page, world, visit }) => {
  const shootWideAndNarrow = async (name: string) => {
    await page.setViewportSize({ width: 380, height: 900 });
    expect(await page.locator('main').evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
    await shoot(page, `${name}-narrow`);
    await page.setViewportSize({ width: 1280, height: 900 });
    await shoot(page, name);
  };
  const folder = world.folder();
  await visit(folder, 'cost');
  await expect(page.getByText('Nothing was spent in the last 30 days')).toBeVisible();
  await shootWideAndNarrow('cost-none');

  world.model.script = () => ({ text: 'Done.', usage: { input_tokens: 0, output_tokens: 10_000 } });
  await folder.run('Plan');
  const today = dayOf(Date.now());
  await expect(page.getByRole('img', { name: `${today}: $0.10` })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Today' })).toContainText('of a daily budget of $100');
  await shootWideAndNarrow('cost-one');

  const log = new SpendLog(world.tenutoHome);
  for (let index = 1; index <= 200; index++) {
    const at = startOf(addDays(today, -1 - (index % 25)));
    const names = { run: `run-${index}`, flow: `<b>flow</b>-${index}`, project: `/srv/shop-${index % 3}` };
    log.add({ at, ...names, model: 'small', inputTokens: 90_000, outputTokens: 4000, costUsd: 120 / index });
  }
  await expect(page.getByRole('figure')).toContainText('195 others');
  await expect(page.getByRole('row').nth(1)).toContainText(/<b>flow<\/b>-1.*\$120\.00/);
  await shootWideAndNarrow('cost-many');
  await page.getByRole('button', { name: 'Show all 201' }).click();
  await expect(page.getByRole('row')).toHaveCount(202);
  await page.getByLabel('Split').selectOption('project');
  await expect(page.getByRole('row')).toHaveCount(5);
});
