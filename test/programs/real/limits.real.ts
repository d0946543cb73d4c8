import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import type { Confinement } from '../../../activities/sandbox/confinement';
import { accessTo } from '../../../activities/sandbox/rules';
import { readJson } from '../../../storage/files';
import { Home } from '../../../storage/home';
import { commitAll, hook } from '../../limits/support';
import { untilMarked } from '../../steering/support';
import { onTerminal } from '../../support/terminal';
import { until } from '../../support/world';
import { useRig } from './rig';
import { VENDORS } from './vendors';

const { world, services, answers, using } = useRig();

const IN_WORKTREE = 'worktree => [ general-purpose:"Work" ]';

function calling(...calls: ReturnType<typeof VENDORS.claude.shell>[]) {
  answers(...calls.map((call) => ({ call })), { text: 'Done.' });
}

function repository(files: Record<string, string>) {
  const folder = world.project({ '.gitignore': 'settings.local.json\ncheck.sh', 'sub/a': '', ...files });
  commitAll(folder);
  return folder;
}

describe('claude', () => {
  const { shell, write } = VENDORS.claude;

  test.each(['general-purpose:"Work"', IN_WORKTREE])(
    "obeys the project's settings from a subfolder: %s",
    async (flow) => {
      const folder = repository({
        '.claude/settings.json': `// Ours\n${JSON.stringify({ permissions: { deny: ['Bash(touch denied)', 'Write(/sub/db/**)'] } })}`,
        '.claude/settings.local.json': JSON.stringify({
          permissions: { ask: ['Bash(touch asked)'] },
          hooks: { PreToolUse: [hook('Bash', '"$CLAUDE_PROJECT_DIR"/.claude/check.sh')] },
        }),
        '.claude/check.sh': '#!/bin/sh\nif grep -q hooked; then exit 2; fi',
      });
      chmodSync(join(folder.path, '.claude/check.sh'), 0o755);
      const names = ['denied', 'asked', 'hooked', 'free'];
      calling(...names.map((name) => shell(`touch ${name}`)), write('db/new', 'x'), write('new', 'x'));
      const sub = using('claude', folder.within('sub'));
      expect((await sub.run(flow)).error).toBeNull();
      expect([...names, 'db/new', 'new'].filter((name) => sub.has(name))).toEqual(['free', 'new']);
    },
  );

  test("obeys an agent file's hooks, `dontAsk` and `maxTurns`, and runs a hook of the project once", async () => {
    const hooks = JSON.stringify({ PreToolUse: [hook('Bash', 'if grep -q hooked; then exit 2; fi')] });
    const folder = using(
      'claude',
      world.project({
        '.claude/agents/a.md': `---\npermissionMode: dontAsk\nmaxTurns: 4\nhooks: ${hooks}\n---\nWork.`,
        '.claude/settings.json': JSON.stringify({
          permissions: { allow: ['Bash(touch *)'] },
          hooks: { PreToolUse: [hook('Bash', 'echo ran >> runs')] },
        }),
      }),
    ).withEnv({ CLAUDE_CONFIG_DIR: world.folder().path });
    answers(
      ...['touch hooked', 'touch free', 'mkdir unlisted', 'ls'].map((command) => ({ call: shell(command) })),
    );
    expect((await folder.run('a:"Work"')).error?.message).toContain('maximum number of turns (4)');
    expect(['hooked', 'free', 'unlisted'].filter((name) => folder.has(name))).toEqual(['free']);
    expect([services.asks.length, folder.read('runs')]).toEqual([4, 'ran\n'.repeat(4)]);
  });

  test("runs a hook of the user's whose script lies anywhere in its folder", async () => {
    const config = world.project({ 'guard/check.sh': 'if grep -q hooked; then exit 2; fi' });
    const hooks = { PreToolUse: [hook('Bash', `bash ${config.path}/guard/check.sh`)] };
    config.write({ 'settings.json': JSON.stringify({ hooks }) });
    const folder = using('claude').withEnv({ CLAUDE_CONFIG_DIR: config.path });
    calling(shell('touch hooked'), shell('touch free'));
    expect((await folder.run('general-purpose:"Work"')).error).toBeNull();
    expect([folder.has('hooked'), folder.has('free')]).toEqual([false, true]);
  });

  test("keeps to a step's partial grant, though the user's settings allow every command", async () => {
    const folder = using('claude');
    calling(shell('mkdir other'), shell('touch granted'));
    expect((await folder.run('general-purpose(tools=["Bash(touch:*)"]):"Work"')).error).toBeNull();
    expect([folder.has('other'), folder.has('granted')]).toEqual([false, true]);
  });
});

describe('codex', () => {
  const { shell } = VENDORS.codex;

  test("keeps to a repository's read-only mode, also when a person takes over", async () => {
    const folder = using('codex', repository({ '.codex/config.toml': 'sandbox_mode = "read-only"' }));
    calling(shell('touch made; until [ -e go ]; do sleep 0.05; done'));
    const handle = await folder.start('general-purpose:"Work"');
    await until(() => services.asks.length > 0, 180_000);
    const terminal = onTerminal(folder, 'attach', handle.id);
    world.afterTest(terminal.close);
    await untilMarked(world, handle, '0-0', 'hold');
    folder.write({ go: '' });
    await untilMarked(world, handle, '1-0', 'job.lock');
    const job = new Home(world.tenutoHome).spool((await handle.status()).steps[0].spool).part('1-0');
    const { rules } = await until(() => readJson<Confinement>(job.file('sandbox.json')));
    expect(accessTo(folder.path, rules)).toBe('read');
    terminal.close();
    expect((await handle.result()).error).toBeNull();
    expect([services.asks.length, folder.has('made')]).toEqual([2, false]);
  });

  test.each(['general-purpose(tools=[Bash]):"Work"', IN_WORKTREE])(
    "keeps to a repository's rules: %s",
    async (flow) => {
      const rules = ['forbidden', 'prompt'].map(
        (one) => `prefix_rule(pattern=["touch", "${one}"], decision="${one}")`,
      );
      const sub = using('codex', repository({ '.codex/rules/a.rules': rules.join('\n') }).within('sub'));
      const names = ['forbidden', 'prompt', 'free'];
      calling(...names.map((name) => shell(`touch ${name}`)));
      expect((await sub.run(flow)).error).toBeNull();
      expect(names.filter((name) => sub.has(name))).toEqual(['free']);
    },
  );
});

test("the sandbox keeps any program from the files that Claude Code's settings deny", async () => {
  const folder = using(
    'opencode',
    world.project({
      '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(key)', 'Edit(a)'] } }),
      key: 'hush',
      a: 'old',
    }),
  );
  calling(VENDORS.opencode.shell('cat key > copy; echo new > a'));
  expect((await folder.run('general-purpose:"Work"')).error).toBeNull();
  expect([folder.has('copy'), folder.read('copy'), folder.read('a')]).toEqual([true, '', 'old']);
});
