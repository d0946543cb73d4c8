import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../plans/support';
import { box, expect, go, shoot, test } from './support';

test('a question shows what was printed, and its default is sent whole and fresh', async ({
  page,
  world,
  visit,
}) => {
  const printed = '# 2 *files* and <b>\n__init__.py';
  const folder = world.folder({ printed });
  const flow = `Bash:"cat printed":log -> @ask-human(default="{{NOTES}}"):"Notes?":notes ->
    @value:"kept {log}" -> @review:"Remove {log}?"`;
  const long = `${'word '.repeat(400)}\r\nend`;
  const first = await folder.start(flow, { id: 'same', params: { NOTES: long } });
  await visit(folder);
  const card = page.getByRole('article');
  await expect(card.locator('.inset')).toHaveText(printed);
  await card.getByRole('button', { name: 'Send' }).click();
  await expect(card.locator('.prompt')).toHaveText(`Remove ${printed}?`);
  expect((await first.status()).vars.notes).toBe(long);
  await first.cancel();

  const second = await folder.start(flow, { id: 'same', params: { NOTES: 'short' } });
  await expect(card.getByLabel('Answer')).toHaveValue('short');
  await card.getByRole('button', { name: 'Send' }).click();
  await card.getByRole('button', { name: 'Approve' }).click();
  expect((await second.result()).vars.notes).toBe('short');

  await page.getByRole('link', { name: 'same' }).click();
  await expect(page.locator('aside')).toContainText(`kept ${printed}`);
  const step = page.getByRole('region', { name: 'Step' });
  const shown = { Bash: 'cat printed', '@ask-human': 'short', '@value': `kept ${printed}` };
  for (const [name, text] of Object.entries(shown)) {
    await box(page, name).click();
    await expect(step).toContainText(text);
  }
  await shoot(page, 'value');
});

test('a diff keeps up with a branch that works on beside the question', async ({ page, world, visit }) => {
  const repo = repository(world);
  const hold = join(world.root, 'hold');
  writeFileSync(hold, '');
  await repo.start(`Bash:"echo one >> README.md" ->
    [ @review || Bash:"while [ -e ${hold} ]; do sleep 0.1; done; echo two >> README.md" ]`);
  await visit(repo);
  await page.getByText('The diff').click();
  await expect(page.locator('.added')).toHaveText(['+one']);
  rmSync(hold);
  await expect(page.locator('.added')).toHaveText(['+one', '+two']);
});

test('failed items and calls are red, and Resume keeps the variables and offers the mended file', async ({
  page,
  world,
  visit,
}) => {
  const flow = (deploy: string) => `[
    each(["bad", "good"], as=name, limit=1) => [ Bash:"test {name} = good -o -e mended" ] || @call:checks
  ] -> Bash:"${deploy} $TARGET >> log"`;
  const folder = world.folder({
    'deploy.flow': flow('ecko'),
    'checks.flow': '[ Bash:"test -e mended" || [ @wait("1s") -> @value:"later" ] ]',
  });
  await folder.withEnv({ TARGET: 'staging' }).tenuto('run', 'deploy.flow', '--id', 'deploy');
  await visit(folder.withEnv({ TARGET: 'production' }), 'runs/deploy');
  await expect(box(page, 'Bash×2')).toHaveClass(/bad/);
  await expect(box(page, 'checks')).toHaveClass(/bad/);
  await expect(page.locator('aside')).toContainText('It ended at Bash, for 1 of 2 items (bad)');
  await box(page, 'Bash×2').click();
  await expect(page.getByRole('region', { name: 'Step' })).toContainText(/Bash · bad.*test bad = good/s);
  await expect(page.getByRole('region', { name: 'Step' }).locator('.status')).toHaveText('failed');
  await shoot(page, 'failed');

  folder.write({ mended: '' });
  await page.getByRole('button', { name: 'Resume' }).click();
  await expect(page.locator('aside')).toContainText('ecko: command not found');
  await expect(box(page, 'checks')).toHaveClass(/good/);
  await expect(page.locator('.bar')).toContainText('failed');

  const offer = page.getByRole('dialog');
  folder.write({ 'deploy.flow': `${flow('echo')} ]` });
  await page.getByRole('button', { name: 'Resume' }).click();
  await expect(offer).toContainText('deploy.flow:3');
  await offer.getByRole('button', { name: 'Not now' }).click();
  folder.write({ 'deploy.flow': flow('echo') });
  await page.getByRole('button', { name: 'Resume' }).click();
  await expect(offer).toContainText('deploy.flow has changed');
  await shoot(page, 'offer');
  await offer.getByRole('button', { name: 'Use the edited flow' }).click();
  await expect(page.locator('.bar')).toContainText('completed');
  expect(folder.read('log')).toBe('staging\n');
  await expect(page.locator('.bar')).toContainText('since resumed');
  await page.getByRole('tab', { name: 'Timeline' }).click();
  await expect(page.locator('.lane').filter({ hasText: '@wait' })).toContainText('kept');
  await shoot(page, 'resumed');
  const [, took] = /([\d.]+s) \(/.exec(await page.locator('.run-facts').innerText())!;
  await go(page, 'Runs');
  await expect(page.getByRole('cell', { name: took, exact: true })).toBeVisible();
});

test('the graph follows the work, and each live pane shows its latest output', async ({
  page,
  world,
  visit,
}) => {
  const print = (name: string) =>
    `seq 1 50 >&2; seq 1 200; echo latest of ${name}; while [ -e hold ]; do sleep 0.1; done`;
  const edit = { file_path: 'a.txt', old_string: 'before', new_string: 'after' };
  world.model.script = ({ turn }) =>
    [
      { tools: [{ name: 'edit', input: edit }] },
      { tools: [{ name: 'bash', input: { command: print('d') } }] },
    ][turn - 1] ?? 'Done.';
  const folder = world.folder({ 'a.txt': 'before\n', hold: '' });
  const commands = ['a', 'b', 'c'].map((name) => `Bash:"${print(name)}"`).join(' || ');
  await folder.start(
    `@start:"Go?" -> ${'@value:"filler" -> '.repeat(20)}[ ${commands} || general-purpose:"Edit it" ] -> @review`,
    { id: 'four' },
  );
  await visit(folder, 'runs/four');
  await page.getByRole('button', { name: 'Approve' }).click();
  await expect(box(page, 'latest of a')).toBeInViewport();
  await shoot(page, 'following');
  await page.locator('.graph').hover();
  await page.mouse.wheel(0, -5000);
  await expect(box(page, 'latest of a')).toBeHidden();
  await page.getByRole('button', { name: 'Follow the work' }).click();
  await expect(box(page, 'latest of a')).toBeInViewport();

  await go(page, 'Live');
  await expect(page.locator('.pane')).toHaveCount(4);
  for (const name of 'abcd') {
    const output = page.locator('.pane pre').filter({ hasText: `200\nlatest of ${name}` });
    await expect(output).toHaveCount(1);
    await expect.poll(() => output.evaluate(showsItsEnd)).toBe(true);
  }
  await shoot(page, 'four-panes');
  await page.setViewportSize({ width: 375, height: 740 });
  await expect
    .poll(async () => (await page.locator('.pane').last().boundingBox())?.width)
    .toBeGreaterThan(300);
  await shoot(page, 'four-panes-phone');
  await page.setViewportSize({ width: 1360, height: 860 });
  rmSync(join(folder.path, 'hold'));
  await expect(page.getByText('Nothing is running')).toBeVisible();

  await page.goBack();
  await page.getByRole('tab', { name: 'Timeline' }).click();
  await page.getByRole('button', { name: 'general-purpose' }).click();
  const step = page.getByRole('region', { name: 'Step' });
  await expect(step.locator('.added')).toHaveText('+after');
  await shoot(page, 'edit');
});

/** Whether the last character of its text is on the screen, and is covered by nothing. */
function showsItsEnd(element: Element) {
  const { ownerDocument: document } = element;
  const text = element.lastChild as Text;
  const range = document.createRange();
  range.setStart(text, text.length - 1);
  range.setEnd(text, text.length);
  const { x, y, height } = range.getBoundingClientRect();
  return document.elementFromPoint(x, y + height / 2) === element;
}
