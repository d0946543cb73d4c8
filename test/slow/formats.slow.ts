import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LockFile } from '../../features/sharing/lock';
import { digest } from '../../storage/digest';
import { Home } from '../../storage/home';
import { dataConverter } from '../../storage/payloads';
import { hire, repository, task } from '../plans/support';
import { REPOSITORY, useWorld } from '../support/world';

// Records the samples that test/formats/formats.test.ts opens. It never replaces a set: each stands for what
// users have stored. After raising a format, give the new set the next number.
const SET = join(REPOSITORY, 'test', 'formats', '1');

const FLOW = `---
name: sample
params:
  TOKEN: {secret: true}
---
Bash:"echo first >> log; seq 2":items -> each({items}, as=n) => [ Bash:"echo item >> log; echo {n}{n}" ]:all ->
@review:note -> general-purpose:"Work on {all[1]}":work ->
Bash:"echo {all[1]} {note} {work} {{TOKEN}} > result"
`;

const world = useWorld();

/** With the folders of this recording named `/sample`. */
function keep(name: string, text: string) {
  mkdirSync(dirname(join(SET, name)), { recursive: true });
  writeFileSync(join(SET, name), text.replaceAll(world.root, '/sample'));
}

const keepJson = (name: string, value: unknown) => keep(name, `${JSON.stringify(value)}\n`);

const unlessRecorded = existsSync(SET) ? test.skip : test;

unlessRecorded('a run that failed in mid-conversation, and its home', async () => {
  const tools = [{ name: 'bash', input: { command: 'echo tool >> log; echo result of the tool' } }];
  world.model.script = ({ turn }) =>
    turn === 1 ? { tools } : { error: { status: 402, type: 'billing_error' } };
  const handle = await world.folder().start(FLOW, { params: { TOKEN: 'made-up-token' } });
  await handle.nextQuestion();
  await handle.answer({ decision: 'approve', note: 'noted' });
  expect((await handle.result()).status).toBe('failed');
  keepJson('plan.json', await handle.plan());
  keepJson('journal.json', await handle.resumeState());

  const home = new Home(world.tenutoHome);
  const payload = { metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from('"a large value"') };
  const limiter = { permit: (_, work) => work() };
  const [claim] = await dataConverter(home).externalStorage!.drivers[0].store({ limiter } as never, [
    payload,
  ]);
  keepJson('claim.json', claim);
  await home.environments.save('sample', { shell: { FROM: 'shell' }, dotenv: { ALSO: 'file' } });

  for (const name of ['format', 'secret.key', 'blobs', 'spools', 'environments/sample.json'])
    cpSync(join(home.path, name), join(SET, 'home', name), {
      recursive: true,
      filter: (path) => !path.endsWith('sandbox.json'),
    });
  // Blobs are named for their content, so only spools can be made anonymous.
  for (const name of readdirSync(join(SET, 'home', 'spools'), { recursive: true }) as string[]) {
    const file = join('home', 'spools', name);
    if (statSync(join(SET, file)).isFile()) keep(file, readFileSync(join(SET, file), 'utf8'));
  }
});

unlessRecorded('a development plan with a blocked task, and a pulled flow', async () => {
  const tasks = [task('a'), task('b', { verify: ['false'] })];
  const repo = repository(world, {
    shop: { goal: 'A shop', max_fixes: 0, phases: [{ name: 'One', tasks }] },
  });
  hire(world, { report: (id) => ({ notes: [{ kind: 'convention', text: `Note of ${id}` }] }) });
  expect((await repo.tenuto('plan', 'run', 'shop', '--yes', '--mode', 'autonomous')).code).toBe(1);
  keep('plan.yaml', repo.read('plans/shop/plan.yaml'));
  keep('record.json', repo.read('.git/tenuto/plans/shop/record.json'));

  new LockFile(SET).record('sample.flow', { url: 'https://example.com/sample.flow', sha256: digest(FLOW) });
});
