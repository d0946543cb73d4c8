import { join } from 'node:path';
import { CLI, until, useWorld } from '../support/world';
import { filesIn, filesThatHold, KEY, OTHER_KEY } from './support';

const world = useWorld();

const stored = () => filesIn(world.tenutoHome).filter((path) => /temporal\.db|blobs/.test(path));

test('with a key, neither the database nor a blob holds what a run says', async () => {
  world.model.script = () => 'classified reply';
  const project = world.project().withEnv({ TENUTO_ENCRYPTION_KEY: KEY });
  const handle = await project.start(
    `Bash:"yes classified | head -n 20000":big -> Plan:"Read {big}":reply -> @review:"classified question":note ->
     Bash:"echo {note} >&2; exit 1"`,
  );
  expect((await handle.nextQuestion())?.prompt).toBe('classified question');
  expect(await project.json('inbox', '--here')).toMatchObject([{ prompt: 'classified question' }]);
  await handle.answer({ decision: 'approve', note: 'classified note' });
  const run = await handle.result();
  expect(run.vars).toMatchObject({ reply: 'classified reply', big: 'classified\n'.repeat(20000).trim() });
  expect(run.error?.message).toContain('classified note');

  expect(filesIn(join(world.tenutoHome, 'blobs')).length).toBeGreaterThan(3);
  expect(filesThatHold(handle.id, stored())).not.toEqual([]);
  expect(filesThatHold('classified', stored())).toEqual([]);

  expect(
    await project.withEnv({ TENUTO_ENCRYPTION_KEY: undefined }).tenuto('status', handle.id),
  ).toMatchObject({
    code: 1,
    stderr: 'error: a run is encrypted, and TENUTO_ENCRYPTION_KEY is not set\n',
  });

  // The Temporal CLI reads it through the codec endpoint, the large value included.
  const codec = project
    .withEnv({ TENUTO_CODEC_ADDRESS: '127.0.0.1:0' })
    .spawn(process.execPath, [CLI, 'codec', '--json']);
  const { url, origin } = JSON.parse(await until(() => codec.output.stdout));
  const show = ['workflow', 'show', '-w', handle.id, '-o', 'json', '--codec-endpoint', url];
  const history = (await project.temporal(...show)).stdout;
  const payloads = [...history.matchAll(/"data": ?"([^"]+)"/g)].map(([, data]) => atob(data!));
  expect(payloads.some((text) => text.includes('classified\\n'.repeat(19000)))).toBe(true);

  const post = (path: string, body: unknown, from = origin) =>
    fetch(url + path, { method: 'POST', headers: { origin: from }, body: JSON.stringify(body) });
  const plain = { payloads: [{ metadata: { encoding: btoa('json/plain') }, data: btoa('"hello"') }] };
  const encoded = await post('/encode', plain);
  expect(encoded.headers.get('access-control-allow-origin')).toBe(project.client().services.uiUrl());
  const sealed = await encoded.json();
  expect(sealed).toMatchObject({ payloads: [{ metadata: { encoding: btoa('binary/encrypted') } }] });
  expect(await (await post('/decode', sealed)).json()).toEqual(plain);
  expect((await post('/decode', sealed, 'http://127.0.0.1:1')).status).toBe(403);
  expect((await post('/decode', { payloads: 3 })).status).toBe(400);
});

test('an open run and its secret survive turning encryption on, and a change of key', async () => {
  const project = world.project();
  const { id } = await project.start(
    `---\nparams: {TOKEN: {secret: true}}\n---
     Bash:"seq 30000":big -> @first -> @second -> Bash(stdin="{big}"):"echo {{TOKEN}} $(tail -n 1) > out"`,
    { params: { TOKEN: 'hunter2' } },
  );
  await (await project.client().find(id)).nextQuestion();
  for (const keys of [KEY, `${OTHER_KEY}, ${KEY}`]) {
    project.write({ '.env': `\ufeffTENUTO_ENCRYPTION_KEY=${keys}\r\n` });
    const handle = await project.client().find(id);
    await handle.nextQuestion();
    expect(await handle.answer({ decision: 'approve' })).toMatchObject({ taken: true });
  }
  expect((await (await project.client().find(id)).result()).status).toBe('completed');
  expect(project.read('out')).toBe('hunter2 30000\n');
  expect(filesThatHold('hunter2', stored())).toEqual([]);
});
