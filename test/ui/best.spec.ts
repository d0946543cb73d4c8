import { repository } from '../plans/support';
import { box, expect, shoot, test } from './support';

test('a person picks the best branch from its diff, and the graph shows the pick', async ({
  page,
  world,
  visit,
}) => {
  const repo = repository(world);
  const handle = await repo.start(`
    general-purpose:"Draft it":draft -> general-purpose(continue=draft):"Tighten it" ->
    best(by=human) => [ Bash:"false" || Bash:"echo '<b>bold</b>' > sign.txt" || Bash:"echo plain > sign.txt" ]:sign
  `);
  await handle.nextQuestion();
  await visit(repo, `runs/${handle.id}`);
  await expect(box(page, 'continuing draft')).toBeVisible();
  await expect(box(page, 'best of 3')).toBeVisible();
  await expect(page.getByText('+<b>bold</b>')).toBeVisible();
  await shoot(page, 'best-question');

  await page.getByRole('article').press('2');
  await expect(box(page, 'picked branch 2')).toBeVisible();
  expect((await handle.result()).error).toBeNull();
  expect(repo.read('sign.txt')).toBe('<b>bold</b>\n');
  await shoot(page, 'best-picked');
});
