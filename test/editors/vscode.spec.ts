import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { type Folder, REPOSITORY, until, type World } from '../support/world';
import { expect, shoot, test } from '../ui/support';
import { projectWith } from './support';

// Its own launcher would take any Node, share its extensions between tests, and pass on no signal.
const NODE = join(process.env.CODE_SERVER_PROGRAM!, '../node');
const ENTRY = join(NODE, '../../share/code-server/out/node/entry.js');
const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'workbench.enableExperiments': false,
  'extensions.autoCheckUpdates': false,
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  'files.autoSave': 'off',
  'terminal.integrated.gpuAcceleration': 'off',
};

/** Installs the `.vsix` in a new VS Code, and opens a file of the project. */
async function openInVsCode(page: Page, world: World, project: Folder, file: string, settings = {}) {
  const password = randomUUID();
  const shell = project.withEnv({ PASSWORD: password, EXTENSIONS_GALLERY: '{}' });
  const userSettings = JSON.stringify({ ...SETTINGS, ...settings });
  shell.write({
    '../home/.local/share/code-server/User/settings.json': userSettings,
    '../home/.local/share/code-server/Machine/settings.json': userSettings,
    // Extensions get the variables of a login shell.
    '../home/.profile': `export PATH='${project.env.PATH}'\n`,
  });
  const installed = await shell.spawn(NODE, [
    ENTRY,

    '--install-extension',
    join(REPOSITORY, 'integrations/vscode/tenuto.vsix'),
  ]).ended;
  expect(installed.code, installed.stderr).toBe(0);

  const off = ['telemetry', 'update-check', 'workspace-trust', 'proxy'].map((part) => `--disable-${part}`);
  // It is asked to stop before it is killed, so that it ends its own children.
  world.afterTest(() => (server.child.kill(), server.ended));
  const server = shell.spawn(NODE, [ENTRY, '--bind-addr', '127.0.0.1:0', ...off]);
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(server.output.stdout));
  await page.route(
    (asked) => asked.origin !== url,
    (route) => route.abort(),
  );
  await page.request.post(`${url}/login`, { form: { password } });
  const payload = JSON.stringify([
    ['openFile', `vscode-remote://${new URL(url).host}${join(project.path, file)}`],
  ]);
  await page.goto(`${url}/?${new URLSearchParams({ folder: project.path, payload })}`);
}

const lens = (page: Page, title: string) => page.locator('.codelens-decoration a').filter({ hasText: title });
const flowText = (page: Page) => page.locator('.editor-instance .view-lines').first();

async function goTo(page: Page, line: number, column: number) {
  await flowText(page).click();
  await page.keyboard.press('Control+Home');
  for (let down = 1; down < line; down++) await page.keyboard.press('ArrowDown');
  for (let right = 1; right < column; right++) await page.keyboard.press('ArrowRight');
}

test('VS Code mends, completes, renames, draws, tests and runs a flow', async ({ page, world }) => {
  const project = projectWith(world, {
    "it's $(mine).flow":
      '@try ->\r\nBash(retyr=1):"echo 😀 \'<b>\'":said (if failed)~> @try ->\r\nBash:"echo {said} > ran.txt"\r\n',
    'b.flow': 'auditor:"Look"',
    '.claude/agents/auditor.md': '---\nname: auditor\n---\n',
    'a.flow.test':
      '---\nflow: "./it\'s $(mine).flow"\nmocks: { said: hi }\nexpect: { vars: { said: hi } }\n---\n',
  });
  await openInVsCode(page, world, project, "it's $(mine).flow");

  await test.step('a quick fix', async () => {
    await expect(page.locator('.squiggly-error')).toHaveCount(1, { timeout: 300_000 });
    await goTo(page, 2, 8);
    // VS Code drops the request for a fix if one of its own crosses it.
    await expect(async () => {
      await page.keyboard.press('Shift+Alt+Period');
      await expect(flowText(page)).toContainText('retry=1', { timeout: 5000 });
    }).toPass({ timeout: 90_000 });
    await expect(page.locator('.squiggly-error')).toHaveCount(0);
  });

  await test.step('a rename, which reaches the test', async () => {
    await goTo(page, 3, 14);
    await page.keyboard.press('F2');
    await page.locator('.rename-input').fill('heard');
    await page.keyboard.press('Enter');
    await expect.poll(() => project.read('a.flow.test')).toContain('mocks: { heard: hi }');
  });

  await test.step('the graph follows what is typed', async () => {
    await lens(page, 'Graph').click();
    const graph = page.frameLocator('iframe.webview').frameLocator('#active-frame');
    await expect(graph.locator('svg')).toContainText("echo 😀 '<b>'");
    await goTo(page, 4, 1);
    await page.keyboard.type('-> @value:"{');
    await expect(page.locator('.suggest-widget.visible')).toContainText('heard');
    await page.keyboard.press('Enter');
    await expect(flowText(page)).toContainText('@value:"{heard}"');
    await expect(graph.locator('svg')).toContainText('@value');
    await shoot(page, 'vscode');
    await graph.locator('a').filter({ hasText: 'ran.txt' }).click();
    await expect(page.locator('.statusbar')).toContainText('Ln 3, Col 1');
  });

  await test.step('the lenses', async () => {
    await lens(page, 'Test').click();
    await expect(page.locator('.part.panel')).toContainText('1 passed');
    await lens(page, 'Run').click();
    await expect.poll(() => project.read('ran.txt'), { timeout: 180_000 }).toBe('😀 <b>\n');
  });

  await test.step('the unsaved text of an agent file counts', async () => {
    const entry = (name: string) => page.locator('.explorer-item').getByText(name, { exact: true });
    await entry('b.flow').dblclick();
    await expect(flowText(page)).toContainText('Look');
    await entry('.claude').click();
    await entry('auditor.md').dblclick();
    await expect(flowText(page)).toContainText('name');
    await goTo(page, 2, 7);
    await page.keyboard.type('my-');
    await expect(page.locator('.statusbar').getByLabel('Warnings: 1').first()).toBeVisible();
  });
});

test('without the command, VS Code says so, and its grammar still colors a flow', async ({ page, world }) => {
  const text =
    '# note\n---\nname: "named"\n---\nPlan:"prompt" -> # comment\n@stop\n---\nProse with a " and\nmore Plan\n';
  await openInVsCode(page, world, projectWith(world, { 'a.flow': text }), 'a.flow', {
    'tenuto.path': '/missing/tenuto',
  });
  await expect(page.getByText('Could not start /missing/tenuto').first()).toBeAttached({ timeout: 180_000 });
  const colorOf = (part: string) =>
    flowText(page).locator('span > span').filter({ hasText: part }).first().getAttribute('class');
  const distinct = async (...parts: string[]) => new Set(await Promise.all(parts.map(colorOf))).size;
  await expect.poll(() => distinct('Plan', '"prompt"', 'comment', '@stop', 'more')).toBe(5);
  expect(await distinct('"named"', '"prompt"')).toBe(1);
  expect(await distinct('Prose', 'more')).toBe(1);
  await shoot(page, 'vscode-grammar');
});
