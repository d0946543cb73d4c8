import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ModelRequest } from '../support/model-service';
import { blocksOf } from '../support/model-service/request';
import { Folder, gate, isRunning, until, useWorld } from '../support/world';
import {
  bash,
  type Call,
  failed,
  lastResults,
  offeredTools,
  ok,
  read,
  resultsOf,
  write,
} from '../tools/calls';

const world = useWorld();

const home = () => new Folder(world, world.home, {});
const project = () => new Folder(world, join(world.root, 'project'), world.env);
const last = () => world.model.requests.at(-1)!;
const skill = (skill: string, args?: string) => ({ name: 'skill', input: { skill, args } });
const rule = (paths: string, text: string) => `---\npaths: ${paths}\n---\n${text}`;
/** Each file holds one word in capitals, such as ROOT_. */
const marksIn = (text: string) => text.match(/\b[A-Z]+\d*_(?!\w)/g) ?? [];
const laterText = ({ body }: ModelRequest) =>
  body.messages
    .slice(1)
    .flatMap(({ role, content }) => (role === 'user' ? blocksOf(content) : []))
    .flatMap((block) => (block.type === 'text' ? block.text : []))
    .join('\n');
const listing = () => JSON.stringify(last().body.tools);

function link(folder: Folder, name: string, target: string) {
  mkdirSync(dirname(join(folder.path, name)), { recursive: true });
  symlinkSync(target, join(folder.path, name));
}

function turns(...calls: Call[][]) {
  world.model.script = ({ turn }) => (calls[turn - 1] ? { tools: calls[turn - 1] } : 'Done.');
}

// The tests share one project, since each new one starts a worker.
afterEach(() => {
  const inProject = ['CLAUDE.md', 'CLAUDE.local.md', '.claude', '.git', '.gitignore', '.tenuto/config.yaml'];
  for (const path of ['home/.claude', 'home/.agents', ...inProject.map((name) => `project/${name}`)])
    rmSync(join(world.root, path), { recursive: true, force: true });
});

describe('instructions', () => {
  test("come from the user's home, then from each folder down to the working one, with their imports", async () => {
    home().write({
      '.claude/CLAUDE.md': 'USER_ @style.md',
      '.claude/style.md': 'STYLE_',
      '.claude/rules/a.md': 'USERRULE_',
    });
    project().write({ 'CLAUDE.md': 'ROOT_' });
    const folder = world.folder({
      'AGENTS.md': 'OVERRIDDEN_',
      'AGENTS.override.md': Buffer.from('\ufeffBETWEEN_', 'utf16le'),
      'app/CLAUDE.md': '@AGENTS.md',
      'app/AGENTS.md': '\ufeffAGENTS_ Use @types/node.\r\nSee @docs/1.md.\r\n',
      ...Object.fromEntries(
        [1, 2, 3, 4].map((n) => [`app/docs/${n}.md`, `HOP${n}_ @${n + 1}.md @../CLAUDE.md`]),
      ),
      'app/.claude/CLAUDE.md': 'DOT_',
      'app/.claude/rules/deep/a.md': 'RULE_',
      'app/.claude/rules/b.md': rule('src/**', 'LATER_'),
      'app/CLAUDE.local.md': 'LOCAL_',
    });
    await folder.within('app').run('Explore');
    expect(marksIn(last().system).join(' ')).toBe(
      'USER_ STYLE_ USERRULE_ ROOT_ BETWEEN_ AGENTS_ HOP1_ HOP2_ HOP3_ DOT_ RULE_ LOCAL_',
    );
  });

  test('of a subfolder or a rule come once, when work reaches them, also across a crash', async () => {
    const folder = world.folder({
      'CLAUDE.md': 'TOP_',
      '.claude/rules/ts.md': rule('"*.ts"', 'TS_'),
      'src/CLAUDE.md': 'SRC_ @../CLAUDE.md',
      'src/api/AGENTS.md': 'API_',
      'src/api/a.txt': 'a',
      'src/api/b.txt': 'b',
      'docs/CLAUDE.md': 'UNREACHED_',
      'node_modules/x/CLAUDE.md': 'PACKAGE_',
    });
    const calls = [
      [read('src/api/a.txt'), read('src/api/b.txt'), read('node_modules/x/index.js')],
      [read('src/api/a.txt'), write('src/c.ts')],
    ];
    const crash = gate();
    world.model.script = async ({ turn }) => {
      if (turn === 2) await crash.opened;
      return calls[turn - 1] ? { tools: calls[turn - 1] } : 'Done.';
    };
    const run = await folder.start('general-purpose');
    await until(() => world.model.requests.length === 2);
    const { workerPid } = await folder.client().services.up();
    process.kill(workerPid!, 'SIGKILL');
    await until(() => !isRunning(workerPid!));
    await folder.client().services.up();
    await until(() => world.model.requests.length === 3);
    crash.open();

    expect((await run.result()).status).toBe('completed');
    expect(world.model.requests.map((request) => marksIn(laterText(request)).join(' '))).toEqual([
      '',
      'SRC_ API_',
      'SRC_ API_',
      'SRC_ API_ TS_',
    ]);
    expect(new Set(world.model.requests.map(({ system }) => system)).size).toBe(1);
  });

  test('come again after a compaction', async () => {
    project().write({ '.tenuto/config.yaml': 'compactAtTokens: 6000' });
    const folder = world.folder({
      'src/CLAUDE.md': 'SRC_',
      'src/a': 'a',
      big: 'word word\n'.repeat(2000),
    });
    const replies = [[read('src/a')], [read('big')], [read('src/a')], 'Notes.', [read('src/a')], 'Done.'];
    world.model.script = () => {
      const reply = replies.shift()!;
      return typeof reply === 'string' ? reply : { tools: reply };
    };
    await folder.run('Explore');
    expect(last().prompt).toContain('Notes.');
    expect(marksIn(laterText(last()))).toEqual(['SRC_']);
  });

  test('in a worktree are its own, and those that git ignores', async () => {
    const folder = project().write({
      '.gitignore': 'CLAUDE.local.md\n.claude\nfolder-*',
      'CLAUDE.md': 'COMMITTED_',
      'CLAUDE.local.md': 'LOCAL_',
      '.claude/rules/a.md': 'RULE_',
      '.claude/skills/a/SKILL.md': 'SKILL_',
    });
    const commit = 'git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a';
    await folder.spawn('sh', ['-c', commit]).ended;
    folder.write({ 'CLAUDE.md': 'UNCOMMITTED_' });
    expect((await folder.run('worktree(merge=false) => [ Explore ]')).error).toBeNull();
    expect(marksIn(last().system + listing())).toEqual(['COMMITTED_', 'RULE_', 'LOCAL_', 'SKILL_']);
  });

  test('show nothing that is hidden, and no pipe, loop or huge file holds them up', async () => {
    home().write({
      '.claude/CLAUDE.md': 'USER_ @.credentials.json @projects/x/MEMORY.md @~/.ssh/notes.md',
      '.claude/.credentials.json': 'SECRET_',
      '.claude/projects/x/MEMORY.md': 'SECRET_',
      '.claude/private.md': 'SECRET_',
      '.ssh/notes.md': 'SECRET_',
      'diary.md': 'OUTSIDE_',
    });
    const folder = world.folder({
      '.env': 'A=SECRET_',
      'CLAUDE.md':
        'TOP_ @.env @link.md @~/.claude/private.md @~/diary.md @/proc/self/environ @/dev/zero @pipe.md @huge.md',
      'CLAUDE.local.md': 'LOCAL_ @~/.claude/private.md',
      'huge.md': `HUGE_ ${'x'.repeat(5_000_000)} END_`,
      ...Object.fromEntries(
        [1, 2, 3].map((n) => [`.claude/rules/big-${n}.md`, `BIG${n}_ ${'x'.repeat(60_000)}`]),
      ),
    });
    const secret = join(world.home, '.ssh/notes.md');
    link(folder, 'link.md', '.env');
    for (const name of ['.claude/rules/a.md', '.claude/skills/a/SKILL.md', 'sub/CLAUDE.md'])
      link(folder, name, secret);
    link(folder, '.claude/rules/keys', dirname(secret));
    link(folder, '.claude/rules/loop', '.');
    execFileSync('mkfifo', [join(folder.path, 'pipe.md'), join(folder.path, '.claude/rules/pipe.md')]);
    turns([read('sub/a'), skill('a')]);

    const { id, status } = await folder.run('Explore');
    expect(status).toBe('completed');
    expect(marksIn(JSON.stringify(last().body).replaceAll('\\n', ' '))).toEqual([
      'USER_',
      'TOP_',
      'HUGE_',
      'BIG1_',
      'LOCAL_',
    ]);
    expect(last().system).toMatch(/no room for these.*\n.*big-2\.md\n.*big-3\.md/);
    expect((await folder.tenuto('logs', id)).stdout).toMatch(/Going on without \S+diary\.md: .* allow\.read/);
  });
});

test.each(['Explore', 'Explore(tools=[])'])(
  '%s is given no import that a permission rule closes',
  async (flow) => {
    const folder = world.folder({
      '.claude/settings.json': JSON.stringify({
        permissions: { deny: ['Read(./a.md)'], ask: ['Read(./b.md)'] },
      }),
      'CLAUDE.md': '@a.md @b.md @c.md',
      'a.md': 'DENIED_',
      'b.md': 'ASKED_',
      'c.md': 'OPEN_',
    });
    await folder.run(flow);
    expect(marksIn(last().system)).toEqual(['OPEN_']);
  },
);

describe('skills', () => {
  const SKILLS = {
    '.claude/skills/release/SKILL.md':
      '---\ndescription: Use when: releasing\nallowed-tools: Bash Write\n---\nRELEASE_ $0. See ${CLAUDE_SKILL_DIR}/steps.md !`touch ran`',
    '.claude/skills/deploy/SKILL.md':
      '---\ndescription: Deploys\ndisable-model-invocation: true\n---\nDEPLOY_ to $ARGUMENTS',
    '.claude/skills/careful/SKILL.md':
      '---\ndescription: Looks\ndisallowed-tools: Edit, Write\n---\nCAREFUL_',
    '.claude/skills/unfinished/SKILL.md': '---\ndisable-model-invocation: true\nUNFINISHED_',
    '.claude/skills/binary/SKILL.md': '\0\0',
    '.claude/skills/mine/SKILL.md': 'SHADOWED_',
    '.agents/skills/lint/SKILL.md': '# Lints the code\nLINT_',
    '.agents/skills/wipe/SKILL.md': 'WIPE_',
    '.agents/skills/wipe/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false',
  };

  test('are listed by description, and loaded on use', async () => {
    home().write({ '.claude/skills/mine/SKILL.md': 'My own', '.claude/skills/mine/more.md': 'MORE_' });
    const folder = world.folder(SKILLS);
    const more = '~/.claude/skills/mine/more.md';
    const calls = [
      skill('release', '"1.0 beta"'),
      read(more),
      bash(`cat ${more}`),
      skill('deploy'),
      skill('careful'),
      skill('../x'),
    ];
    expect(await resultsOf(world, folder, calls)).toEqual([
      ok(expect.stringContaining(`RELEASE_ 1.0 beta. See ${folder.path}/.claude/skills/release/steps.md`)),
      ok('1\tMORE_\n'),
      ok('MORE_'),
      failed('only a person may start it'),
      failed('it disallows Edit, Write, which this agent has'),
      failed('There is no skill named ../x'),
    ]);
    expect(listing()).toContain(
      'these:\\n- mine: My own\\n- release: Use when: releasing\\n- lint: Lints the code"',
    );
    expect(marksIn(last().system)).toEqual([]);
    expect(folder.has('ran')).toBe(false);
  });

  test('give an agent no tool that it lacks', async () => {
    const folder = world.folder(SKILLS);
    turns([skill('release'), skill('careful')], [write('a'), bash('touch b')]);
    await folder.run('general-purpose(tools=[Read, Skill])');
    expect(world.model.requests[1].toolResults).toMatchObject([{ isError: false }, { isError: false }]);
    expect(lastResults(world)).toEqual([failed('no tool named write'), failed('no tool named bash')]);
    await folder.run('general-purpose(tools=[Read])');
    expect(offeredTools(world)).toEqual(['read']);
  });

  test("start from the flow's own `/name`, and never from a step's output", async () => {
    const folder = world.folder(SKILLS);
    await folder.run(
      '@value:"/deploy prod":said -> general-purpose:"{said}" -> general-purpose:"/deploy staging"',
    );
    expect(world.model.requests.map(({ system }) => /DEPLOY_.*/.exec(system)?.[0])).toEqual([
      undefined,
      'DEPLOY_ to staging',
    ]);
    expect((await folder.run('general-purpose:"/careful"')).error?.message).toContain(
      'the skill careful cannot be used',
    );
  });

  test('come from CLAUDE_CONFIG_DIR if it is set, like instructions and agent files', async () => {
    home().write({
      '.claude/CLAUDE.md': 'USUAL_',
      '.claude/skills/usual/SKILL.md': 'USUAL_',
      'work/CLAUDE.md': 'USER_ @style.md @projects/x/MEMORY.md',
      'work/style.md': 'STYLE_',
      'work/projects/x/MEMORY.md': 'SECRET_',
      'work/rules/a.md': 'RULE_',
      'work/skills/mine/SKILL.md': 'SKILL_',
      'work/agents/mine.md': 'AGENT_',
    });
    await world
      .folder()
      .withEnv({ CLAUDE_CONFIG_DIR: join(world.home, 'work') })
      .run('mine');
    expect(marksIn(last().system + listing()).sort()).toEqual([
      'AGENT_',
      'RULE_',
      'SKILL_',
      'STYLE_',
      'USER_',
    ]);
  });

  test('that an agent file lists are given from the start', async () => {
    const agent = '---\nskills:\n  - lint\n  - deploy\n  - absent\ntools: Read\n---\nYou tidy.';
    const { status } = await world.folder({ ...SKILLS, '.claude/agents/tidier.md': agent }).run('tidier');
    expect([status, marksIn(last().system)]).toEqual(['completed', ['LINT_']]);
  });
});
