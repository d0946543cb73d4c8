import { gate, until } from '../support/world';
import { expect, shoot, test } from './support';

test('a run is paused, its agent is told something, and it goes on', async ({ page, world, visit }) => {
  const writing = gate();
  world.model.script = ({ turn }) => writing.opened.then(() => (turn === 1 ? 'With spaces.' : 'With tabs.'));
  const folder = world.folder();
  await folder.start('general-purpose:"Indent it"', { id: 'indent' });
  await until(() => world.model.requests.length);
  await visit(folder, 'runs/indent');

  await page.getByRole('button', { name: 'Pause' }).click();
  await expect(page.locator('header .status')).toHaveText('paused');
  await page.getByLabel('Message').fill('Use <b>tabs</b>');
  await page.getByRole('button', { name: 'Tell', exact: true }).click();
  await expect(page.getByText('Taken.')).toBeVisible();
  await shoot(page, 'steering');
  writing.open();
  await page.getByRole('button', { name: 'Unpause' }).click();

  await expect(page.getByText('With tabs.')).toBeVisible();
  await page.locator('.box').filter({ hasText: 'general-purpose' }).click();
  await expect(page.getByRole('region', { name: 'Step' })).toContainText(
    /From dashboard:.*Use <b>tabs<\/b>/s,
  );
});
