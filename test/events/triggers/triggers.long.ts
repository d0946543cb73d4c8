import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Folder, until, useWorld } from '../../support/world';
import { cutPower } from '../../unattended/support';
import { signed } from './support';

const world = useWorld();

const lines = (folder: Folder) => folder.read('log').split('\n').slice(0, -1).sort();

test('each event starts one run, through a limit, a power cut and a stop', async () => {
  const project = world.project({
    'files.flow': '@on(file="inbox/*.md", concurrency=2)\n@wait-for(go) -> Bash:"echo {event.path} >> log"',
    'hook.flow': '@on(webhook, concurrency=1)\n@wait-for(go) -> Bash:"echo {event.body.text} >> log"',
    'inbox/old.md': 'old',
  });
  const tenuto = project.client();
  await tenuto.triggers.add('files.flow');
  const { webhook } = await project.json('trigger', 'add', 'hook.flow');
  const post = async (id: string, text: string) => {
    const body = JSON.stringify({ text });
    const response = await fetch(webhook.url, {
      method: 'POST',
      body,
      headers: signed(webhook.secret, id, body),
    });
    return { status: response.status, ...((await response.json()) as object) };
  };
  const places = async () =>
    (await tenuto.triggers.list({ here: true }))
      .map(({ open, waiting }) => `${open.length}+${waiting}`)
      .join(' ');

  const text = '$(touch ran) {event.id}';
  project.write({ 'inbox/a.md': 'a', 'inbox/b.md': 'b', 'inbox/$(touch ran).md': 'c' });
  const first = await post('1', text);
  expect(first).toMatchObject({ status: 202, duplicate: false });
  await post('2', 'second');
  await until(async () => (await places()) === '2+1 1+1');

  await cutPower(world);
  project.write({ 'inbox/while-down.md': 'd' });
  // Any project's `up` brings it back.
  await world.folder().tenuto('up');
  await until(() => post('1', text).catch(() => undefined));
  await until(async () => (await places()) === '2+2 1+1');

  const released = new Set<string>();
  await until(async () => {
    for (const { open } of await tenuto.triggers.list({ here: true }))
      for (const run of open) if (!released.has(run) && released.add(run)) await tenuto.send(run, 'go');
    return (await places()) === '0+0 0+0';
  });
  expect(await post('1', text)).toEqual({ ...first, status: 200, duplicate: true });
  expect(released.size).toBe(6);
  expect(lines(project)).toEqual(
    [text, 'second', ...['a', 'b', '$(touch ran)', 'while-down'].map((name) => `inbox/${name}.md`)].sort(),
  );
  expect(project.has('ran')).toBe(false);

  await post('3', 'third');
  await post('4', 'dropped');
  await until(async () => (await places()) === '0+0 1+1');

  // A trigger that is broken says so, and catches up once it is mended.
  const saved = join(world.tenutoHome, 'environments');
  for (const name of readdirSync(saved)) if (name.startsWith('schedule.')) rmSync(join(saved, name));
  await until(async () =>
    /! .*files: its saved variables/.test((await project.tenuto('trigger', 'ls')).stdout),
  );
  project.write({ 'inbox/while-broken.md': 'e' });
  expect(await tenuto.triggers.add('files.flow')).toMatchObject({ updated: true, kept: { variables: [] } });
  await until(async () => (await places()) === '1+0 1+1');

  expect(await project.json('trigger', 'rm', 'hook')).toMatchObject({ dropped: 1 });
  await tenuto.triggers.remove('files');
  expect(await tenuto.triggers.list()).toEqual([]);
});

test("a run's own writes and commits start no run", async () => {
  const project = world.project({
    'notes.flow':
      '@on(file="*.md", settle=1s, concurrency=1)\ngeneral-purpose:"Answer {event.path}" -> Bash:"echo {event.name} >> log"',
    'stamp.flow': '@on(push="main")\nBash:"git commit --allow-empty -m stamp && echo {event.message} >> log"',
  });
  const sh = (command: string) => project.spawn('sh', ['-c', command]).ended;
  await sh('git init -b main && git config user.name Ada && git config user.email ada@example.com');
  world.model.script = ({ turn }) =>
    turn === 1
      ? {
          tools: [
            {
              name: 'write',
              input: { file_path: `answer-${world.model.requests.length}.md`, content: 'yes' },
            },
          ],
        }
      : 'Done.';
  const { triggers } = project.client();
  for (const flow of ['notes.flow', 'stamp.flow']) await triggers.add(flow);

  // Events start in order, so a run for the first round's output would come before the second round's.
  for (const [round, name] of ['one', 'two'].entries()) {
    await sh(`echo ${name} > ${name}.md && git commit --allow-empty -m ${name}`);
    await until(() => lines(project).length >= 2 * (round + 1));
  }
  expect(project.read('answer-1.md')).toBe('yes');
  expect(lines(project)).toEqual(['one', 'one.md', 'two', 'two.md']);
  expect(world.model.requests[0]?.prompt).toContain('<event_data>one.md</event_data>');
});
