import { expect, shoot, test } from './support';

test('a search shows its results, a preview and the index, and survives a reload', async ({
  world,
  visit,
  page,
}) => {
  const folder = world.folder({
    'src/billing.ts': 'export function refundOrder(id: string) {\n  return `<b>${id}</b>`;\n}\n',
    'src/shop.ts':
      "export function cancel() {\n  // No refund is made for the order.\n  return 'cancelled';\n}\n",
  });
  await visit(folder, 'search');
  await expect(page.getByRole('status')).toContainText('The first search makes the index');

  const query = page.getByRole('searchbox');
  await query.fill('refund/order "50%"?');
  await query.press('Enter');
  const preview = page.getByRole('region', { name: 'Preview' });
  await expect(preview).toContainText('return `<b>${id}</b>`');
  await expect(page.getByRole('status')).toContainText('The index has 2 files');
  await expect(page.getByRole('status')).toContainText('by text only');
  await shoot(page, 'search');

  await page.getByRole('button', { name: /billing/ }).press('ArrowDown');
  await expect(preview).toContainText('No refund is made');

  await page.getByLabel('Mode').selectOption('text');
  await expect(page.getByRole('status')).not.toContainText('by text only');
  await page.reload();
  await expect(query).toHaveValue('refund/order "50%"?');
  await expect(page.getByLabel('Mode')).toHaveValue('text');

  await query.fill('zebra');
  await query.press('Enter');
  await expect(page.getByText('Nothing was found')).toBeVisible();
  await page.goBack();
  await expect(preview).toContainText('refundOrder');
});
