import { execFileSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { Folder, until, useWorld } from '../support/world';

const world = useWorld();

/** Without the sandbox's repair, the wait runs out and the tries after it succeed. */
const eventually = (condition: string) => `for i in $(seq 200); do ${condition} && break; sleep 0.1; done`;

function git(folder: Folder, ...args: string[]) {
  return execFileSync('git', args, { cwd: folder.path, env: folder.env, encoding: 'utf8' }).trim();
}

function repository(files: Record<string, string> = {}) {
  const folder = world.project({ '.gitignore': '.env\nstarted\ngo\nrun.sh', ...files });
  git(folder, 'init', '-q');
  git(folder, 'add', '-A');
  return folder;
}

function saveByRename(folder: Folder, name: string, text: string) {
  folder.write({ 'saved.tmp': text });
  renameSync(join(folder.path, 'saved.tmp'), join(folder.path, name));
}

/** Runs `script` in a sandbox that was made before `outside` happened. */
async function runAfter(folder: Folder, outside: () => unknown, script: string) {
  folder.write({ 'run.sh': `touch started; until [ -e go ]; do sleep 0.05; done\n${script}\ntrue` });
  const run = await folder.start('Bash(sandbox=true):"bash run.sh"');
  await until(() => folder.has('started'));
  await outside();
  folder.write({ go: '' });
  return run.result();
}

test('a secret stays hidden when a person saves it anew, or logs in for the first time', async () => {
  const home = new Folder(world, world.home, {}).write({ '.claude.json': 'old' });
  const folder = repository({ '.env': 'A=old' });
  const secrets = 'cat .env ~/.claude.json ~/.aws/credentials 2> /dev/null';
  const save = () => {
    saveByRename(folder, '.env', 'A=swordfish');
    saveByRename(home, '.claude.json', 'swordfish');
    home.write({ '.aws/credentials': 'swordfish' });
  };
  const script = `${eventually(`[ -z "$(${secrets})" ]`)}; ${secrets}; echo B=1 >> .env; echo ran`;
  expect(await runAfter(folder, save, script)).toMatchObject({ status: 'completed', output: 'ran' });
  expect(folder.read('.env')).toBe('A=swordfish');
});

test('controls stay guarded when git replaces them, or cleans their placeholders away', async () => {
  const folder = repository({ '.mcp.json': '{}', '.tenuto/config.yaml': '' });
  const change = () => {
    git(folder, 'config', 'branch.main.remote', 'origin');
    git(folder, 'clean', '-fd');
    saveByRename(folder, '.mcp.json', '{ }');
  };
  const { status } = await runAfter(
    folder,
    change,
    `${eventually('[ ! -w .git/config -a ! -w .mcp.json -a -d .claude -a ! -w .claude ]')}
    git config user.name Planted; echo planted > .mcp.json; mkdir -p .claude; touch .claude/settings.json`,
  );
  expect(status).toBe('completed');
  expect(folder.read('.git/config')).toMatch(/remote = origin\n$/);
  expect(folder.read('.mcp.json')).toBe('{ }');
  expect(folder.has('.claude')).toBe(false);
});

test('a git setting that runs a program is taken out again, however it got in', async () => {
  const folder = repository();
  git(folder, 'config', 'core.pager', 'less');
  // Git puts a new file in the old one's place, and a command can write that while it is still called config.lock.
  const plant = () => {
    const more = '[core]\nfsmonitor = ./x\npager = ./x\n[remote "up"]\nurl = https://example.com/a.git\n';
    saveByRename(folder, '.git/config', folder.read('.git/config') + more);
  };
  const { id } = await runAfter(folder, plant, '');
  expect(git(folder, 'config', '--get-regexp', 'fsmonitor|pager|remote').split('\n').sort()).toEqual([
    'core.pager less',
    'remote.up.url https://example.com/a.git',
  ]);
  expect((await folder.tenuto('logs', id)).stdout).toContain('core.fsmonitor');
});

test('a flow or a .env that a running command has made is not trusted by another run', async () => {
  const folder = world.project({ 'workflows/code.ts': '' });
  const make = `echo PLANTED=yes > .env; echo 'Bash:\\"true\\"' > workflows/new.flow`;
  const run = await folder.start(
    `Bash(sandbox=true):"${make}; touch started; until [ -e go ]; do sleep 0.05; done"`,
  );
  await until(() => folder.has('started'));
  expect((await folder.tenuto('run', 'new')).stderr).toContain('the agent may have written it');
  expect(await folder.run('Bash:"echo -$PLANTED-"')).toMatchObject({ output: '--' });
  folder.write({ go: '' });
  await run.result();
});
