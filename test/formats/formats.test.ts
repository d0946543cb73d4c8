import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { LockFile } from '../../features/sharing/lock';
import { Home } from '../../storage/home';
import { dataConverter } from '../../storage/payloads';
import { Spool } from '../../storage/spool';
import { repository } from '../plans/support';
import { type Folder, useWorld } from '../support/world';

const SETS = readdirSync(__dirname).filter((name) => /^\d+$/.test(name));
const NEWER = /has format 99, from a newer Tenuto\. This one reads up to format \d+: upgrade it/;

describe.each(SETS)('the samples in set %s', (set) => {
  const world = useWorld();
  const read = (name: string) => readFileSync(join(__dirname, set, name), 'utf8');
  const load = (name: string) => JSON.parse(read(name));

  beforeAll(() => cpSync(join(__dirname, set, 'home'), world.tenutoHome, { recursive: true }));

  /** As that release's `resume` did, when no worker had yet taken the run. Its last agent had failed. */
  async function resumeIn(folder: Folder, { input, ledger, journal }, id = 'sample') {
    const client = folder.client();
    const engine = client['engine'];
    const { project, environment } = client.workspace;
    Object.assign(input.setting, { project, cwd: folder.path });
    await engine.home.environments.save(input.setting.environment, environment);
    const earlier = journal.entries.map((entry) => (entry.failed ? { ...entry, result: undefined } : entry));
    const args = [input, { ledger, journal: { ...journal, entries: [], earlier } }];
    const options = { workflowId: id, taskQueue: engine.taskQueue, memo: { tenuto: { project } }, args };
    await engine.call(({ workflow }) => workflow.start(input.plan.name, options));
    return client.find(id);
  }

  function retrieve(claim) {
    const [driver] = dataConverter(new Home(world.tenutoHome)).externalStorage!.drivers;
    return driver.retrieve({ limiter: { permit: (_, work) => work() } } as never, [claim]);
  }

  /** In a new repository, whose first commit stands for the plan's base. */
  function withRecord(record: string) {
    const repo = repository(world, { 'plans/shop/plan.yaml': read('plan.yaml') });
    const rebased = record.replaceAll(load('record.json').plan.base.commit, repo.git('rev-parse', 'HEAD'));
    return repo.write({ '.git/tenuto/plans/shop/record.json': rebased });
  }

  test('the plan runs', async () => {
    const folder = world.folder();
    const handle = await folder.client().start(load('plan.json'), { params: { TOKEN: 'another' } });
    await handle.nextQuestion();
    await handle.answer({ decision: 'approve', note: 'fine' });
    expect((await handle.result()).status).toBe('completed');
    expect(folder.read('result')).toBe('22 fine Done. another\n');
  });

  test('the journal resumes, with the secret, the conversation and the logs that the home holds', async () => {
    const folder = world.folder();
    const handle = await resumeIn(folder, load('journal.json'));
    expect((await handle.result()).status).toBe('completed');
    expect(folder.read('result')).toBe('22 noted Done. made-up-token\n');
    expect(folder.has('log')).toBe(false);
    expect(world.model.requests.map(({ turn, toolResults }) => [turn, toolResults[0].content])).toEqual([
      [2, expect.stringContaining('result of the tool')],
    ]);
    expect((await folder.tenuto('logs', 'sample', 'items')).stdout).toContain('1\n2');
  });

  test('a large payload and saved variables are read', async () => {
    const [{ data, metadata }] = await retrieve(load('claim.json'));
    expect([`${data}`, `${metadata!.encoding}`]).toEqual(['"a large value"', 'json/plain']);
    expect(new Home(world.tenutoHome).environments.load('sample')).toEqual({
      shell: { FROM: 'shell' },
      dotenv: { ALSO: 'file' },
    });
  });

  test("a step's progress is read, and goes on from there", () => {
    const copy = join(world.folder().path, 'spools');
    cpSync(join(__dirname, set, 'home', 'spools'), copy, { recursive: true });
    const [file] = globSync('**/progress.json', { cwd: copy, absolute: true });
    const step = new Spool(dirname(file), 'step', new Home(world.tenutoHome));
    const { action, costUsd } = step.progress();
    expect([action, typeof costUsd]).toEqual(['thinking', 'number']);
    step.report({ action: 'two\nlines' });
    expect(step.progress()).toEqual({ action: 'two\nlines', costUsd });
  });

  test('the record of a development plan and flows.lock are read', async () => {
    const { phases, notes } = await withRecord(read('record.json')).json('plan', 'status', 'shop');
    expect(phases[0].tasks.map(({ id, state }) => `${id} ${state}`)).toEqual(['a merged', 'b blocked']);
    expect(notes).toContainEqual({ task: 'a', kind: 'convention', text: 'Note of a' });
    expect(new LockFile(join(__dirname, set)).read()['sample.flow'].url).toBe(
      'https://example.com/sample.flow',
    );
  });

  test('each is refused if a newer version wrote it', async () => {
    const folder = world.folder({ 'later/format': '99\n', 'flows.lock': '{"format": 99}' });
    await expect(folder.client().start({ ...load('plan.json'), version: 99 })).rejects.toThrow(NEWER);

    const remains = load('journal.json');
    remains.journal.version = 99;
    await expect((await resumeIn(folder, remains, 'newer')).result()).rejects.toThrow(NEWER);

    const { blobs } = new Home(world.tenutoHome);
    await expect(blobs.getJson(await blobs.put(Buffer.from('{"format": 99}')))).rejects.toThrow(NEWER);
    await expect(retrieve({ claimData: { ...load('claim.json').claimData, format: '99' } })).rejects.toThrow(
      NEWER,
    );
    expect(() => new LockFile(folder.path).read()).toThrow(NEWER);

    const refusals = [
      await folder.withEnv({ TENUTO_HOME: 'later' }).tenuto('ls'),
      await withRecord('{"format": 99}').tenuto('plan', 'status', 'shop'),
    ];
    for (const { stderr } of refusals) expect(stderr).toMatch(new RegExp(`^error: .*${NEWER.source}\n$`));
    expect(readdirSync(join(folder.path, 'later'))).toEqual(['format']);
  });
});
