import { randomUUID } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  mkdirSync,
  openSync,
  rmSync,
  symlinkSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ActivityContext } from '../../../activities/context';
import type { FileWatcher, FileWork } from '../../../activities/file-work';
import { notingOwnWork } from '../../../features/events/file/own-work';
import { file } from '../../../features/events/file/source';
import type { SourceEvent } from '../../../features/events/source';
import { siteFor, watch } from './support';

const SETTLED = 3000;
const A_DAY = 86_400_000;

async function inbox() {
  const site = siteFor({ source: 'file', pattern: 'inbox/*', settleMs: 2000 } as const);
  const at = (name: string) => join(site.project, 'inbox', name);
  mkdirSync(at(''));
  writeFileSync(at('old.md'), 'old');
  const poll = await watch(file, site);
  const names = async (laterMs = SETTLED) =>
    (await poll(laterMs)).events.map(({ data }) => `${data.change} ${data.path}`);

  /** Does `change` as the work of the event's run. */
  async function asRunOf(event: SourceEvent, change: () => void, work: FileWork = { by: 'agent' }) {
    const run = randomUUID();
    await file.beforeRun!(site, event, run);
    const watcher = notingOwnWork({ during: (_activity, _work, perform) => perform() } as FileWatcher);
    await watcher.during({ context: { run } } as ActivityContext, work, async () => change());
    // Work is told apart by the clock, which must have moved on.
    await sleep(25);
  }
  return { at, poll, names, asRunOf };
}

test('new content gives one event, and old content none', async () => {
  const { at, names } = await inbox();
  writeFileSync(at('a.md'), 'a');
  writeFileSync(at('old.md'), 'old');
  expect(await names()).toEqual(['added inbox/a.md']);
  expect(await names()).toEqual([]);
  appendFileSync(at('old.md'), '!');
  rmSync(at('a.md'));
  expect(await names()).toEqual(['changed inbox/old.md']);
  writeFileSync(at('a.md'), 'a');
  expect(await names()).toEqual(['added inbox/a.md']);
});

test('drafts, hidden files, folders and links give none', async () => {
  const { at, names } = await inbox();
  for (const name of ['a.md~', 'a.md.part', 'a.pdf.crdownload', '~$a.docx', '.a.md'])
    writeFileSync(at(name), 'a');
  mkdirSync(at('folder'));
  symlinkSync('old.md', at('link.md'));
  expect(await names()).toEqual([]);
});

test('a folder is refused as a pattern', async () => {
  const site = siteFor({ source: 'file', pattern: 'inbox', settleMs: 0 } as const);
  mkdirSync(join(site.project, 'inbox'));
  await expect(watch(file, site)).rejects.toThrow('write file="inbox/*"');
});

(process.platform === 'linux' ? test : test.skip)('a name that is not UTF-8 is reported', async () => {
  const { at, poll } = await inbox();
  writeFileSync(Buffer.concat([Buffer.from(at('caf')), Buffer.from([0xe9])]), 'a');
  expect(await poll(SETTLED)).toMatchObject({ events: [], warning: 'it cannot read inbox/caf\ufffd' });
});

test('a file waits until it is fully written', async () => {
  const { at, names } = await inbox();
  const fd = openSync(at('slow.md'), 'w');
  writeSync(fd, 'half');
  expect(await names(0)).toEqual([]);
  if (process.platform === 'linux') expect(await names()).toEqual([]);
  closeSync(fd);
  expect(await names()).toEqual(['added inbox/slow.md']);
});

test("what a run's agent writes with its own tools gives no event", async () => {
  const { at, poll, names, asRunOf } = await inbox();
  writeFileSync(at('a.md'), 'a');
  const [event] = (await poll(SETTLED)).events;
  const change = () => ['answer.md', 'b.md'].forEach((name) => writeFileSync(at(name), name));
  await asRunOf(event!, change, { by: 'agent', file: at('answer.md') });
  expect(await names()).toEqual(['added inbox/b.md']);
});

test.each([
  ['the same file', (name: string) => name, 4],
  ['a file named after it', (name: string) => name.replace('.md', '.summary.md'), 4],
  ['any new file', () => `${randomUUID()}.md`, 11],
])('a loop ends where each run writes %s', async (_, next, expected) => {
  const { at, poll, names, asRunOf } = await inbox();
  let name = 'a.md';
  writeFileSync(at(name), 'a');
  let runs = 0;
  for (; runs < 20; runs++) {
    const [event] = (await poll(A_DAY)).events;
    if (!event) break;
    name = next(name);
    await asRunOf(event, () => appendFileSync(at(name), '!'));
  }
  expect(runs).toBe(expected);
  expect((await poll(A_DAY)).warning).toContain(`no run starts for inbox/${name}`);
  appendFileSync(at(name), 'by hand');
  expect(await names()).toHaveLength(1);
});

test('a save that only looks like the work of a run is late, not lost', async () => {
  const { at, poll, names, asRunOf } = await inbox();
  writeFileSync(at('a.md'), 'a');
  for (const text of ['b', 'c'])
    await asRunOf((await poll(SETTLED)).events[0]!, () => writeFileSync(at('a.md'), text));
  expect(await poll(SETTLED)).toMatchObject({ events: [], warning: expect.stringContaining('pauses') });
  expect(await names(125_000)).toEqual(['changed inbox/a.md']);
  expect(await poll(A_DAY)).toMatchObject({ events: [], warning: undefined });
});
