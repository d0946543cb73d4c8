import { CLI, type Folder, isRunning, until, useWorld } from '../support/world';

const world = useWorld();

const lines = (folder: Folder) => folder.read('log').trim().split('\n').join(' ');
/** Quoted words become commands that write themselves to the log. */
const logging = (flow: string) => flow.replace(/'(.*?)'/g, 'Bash:"echo $1 >> log"');

async function killWorker(folder: Folder) {
  const { workerPid } = await folder.client().services.up();
  process.kill(workerPid!, 'SIGKILL');
}

test('events are kept in order and taken once, through rollovers, a crash, a termination and resumes', async () => {
  const folder = world.folder();
  const tenuto = folder.client();
  const run = await folder.start(
    `@wait-for(go) ->
     race() => [ @wait-for(ci) || @wait-for(stop) ]:first ->
     each([1, 2, 3, 4], limit=2) => [ @wait-for(ci):got -> Bash:"echo {got.n}" ]:rest ->
     Bash:"test -f fixed" ->
     @wait-for(big):big -> Bash(stdin="{big.text}"):"wc -c":size ->
     @wait-for(late, timeout=1s):late (if failed)~> @wait-for(ci):last`,
    { maxHistoryEvents: 40 },
  );
  const signal = (input: string) =>
    folder.temporal('workflow', 'signal', '-w', run.id, '--name', 'event', '--input', input);
  await until(async () => (await run.summary()).awaiting);
  expect((await folder.tenuto('ls')).stdout).toContain('waiting for go');
  expect((await folder.tenuto('status', run.id)).stdout).toContain(`tenuto send ${run.id} go <data>`);

  for (const malformed of [
    '"ci"',
    '{"data": 1}',
    `{"name": "ci", "data": ${'['.repeat(9000)}${']'.repeat(9000)}}`,
  ])
    expect((await signal(malformed)).code).toBe(0);
  const unknown = await folder.tenuto('send', run.id, 'cii', 'x');
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining('It waits for: go, ci, stop') });
  await tenuto.send(run.id, 'stop', '{first} {{SECRET}} $(touch pwned)');
  expect((await folder.tenuto('send', run.id, 'ci', '{"n": 1}', '--id', 'one')).code).toBe(0);
  await tenuto.send(run.id, 'ci', { n: 'again' }, { id: 'one' });
  await signal('{"name": "ci", "data": {"n": 2}}');
  const big = JSON.stringify({ text: 'x'.repeat(3_000_000) });
  expect(
    (await folder.spawn(process.execPath, [CLI, 'send', run.id, 'big', '-'], `\ufeff${big}\r\n`).ended).code,
  ).toBe(0);
  await killWorker(folder);
  await tenuto.send(run.id, 'go');
  await until(
    async () => (await run.status()).steps.filter(({ awaiting }) => awaiting === 'ci').length === 2,
  );
  await tenuto.send(run.id, 'ci', { n: 3 });

  // With no record, the resume has only the history to go by.
  await run.cancel({ force: true });
  await tenuto.resume(run.id);
  await tenuto.send(run.id, 'ci', { n: 4 });
  expect((await run.result()).error?.step).toBe('Bash');
  expect(await folder.tenuto('send', run.id, 'ci', 'x')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has ended'),
  });

  folder.write({ fixed: '' });
  await tenuto.resume(run.id);
  await until(async () => (await run.summary()).awaiting?.includes('ci'));
  await signal(JSON.stringify({ name: 'ci', data: `\ufdd0\\text:${'0'.repeat(64)}:1:\ufdd1` }));
  const { status, vars } = await run.result();
  expect(status).toBe('completed');
  expect(vars).toMatchObject({
    first: '{first} {{SECRET}} $(touch pwned)',
    rest: ['1', '2', '3', '4'],
    size: expect.stringMatching(/^\s*3000000$/),
    late: 'timed out after 1 s, with no event late',
    last: expect.stringMatching(/^\ufffd\\text:0/),
  });
});

test('cancel waits for the clean-up, also of a paused run and through a crash, and resume sets up again', async () => {
  const folder = world.folder();
  const run = await folder.start(
    logging(`'before' -> [
       'make' -> defer() => [ 'rm' ] ->
       defer() => [ (if failed)~> @review:"Stop it?" -> Explore:"Say goodbye" -> Bash:"exit 3" ] ->
       race() => [ [ defer() => [ 'lost' -> 'gone' ] -> @wait-for(go) ] || 'won' ] ->
       @wait-for(go) -> defer() => [ 'late' ] -> 'use'
     ]`),
    { maxHistoryEvents: 30 },
  );
  await until(async () => folder.read('log').includes('gone') && (await run.summary()).awaiting);
  await run.pause();
  const cancel = folder.spawn(process.execPath, [CLI, 'cancel', run.id]);
  await until(() => cancel.output.stderr.includes('Stop it?'));
  await killWorker(folder);
  await run.answer({ decision: 'approve' });
  expect(await cancel.ended).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('clean-up step Bash failed'),
  });
  expect([lines(folder), (await run.status()).status]).toEqual(['before make won lost gone rm', 'cancelled']);
  expect(world.model.requests).toHaveLength(1);

  folder.write({ log: '' });
  await folder.client().resume(run.id);
  await until(async () => folder.read('log').includes('gone') && (await run.summary()).awaiting);
  await folder.client().send(run.id, 'go');
  expect([(await run.result()).status, lines(folder)]).toEqual([
    'completed',
    'make won lost gone use late rm',
  ]);
});

test('--force ends a clean-up that hangs, and the history alone tells resume that it had begun', async () => {
  const folder = world.folder();
  const run = await folder.start(
    logging(
      `'make' -> defer() => [ 'rm' -> Bash:"test -f again || { echo $$ > pid; sleep 600; }" ] -> @wait-for(go)`,
    ),
  );
  await until(async () => (await run.summary()).awaiting);
  await run.cancel({ wait: false });
  const pid = await until(() => folder.read('pid'));
  expect((await folder.tenuto('ls')).stdout).toContain('cleaning up');
  expect((await folder.tenuto('cancel', '--force', run.id)).code).toBe(0);
  expect(isRunning(pid)).toBe(false);

  folder.write({ again: '' });
  await folder.client().resume(run.id);
  await folder.client().send(run.id, 'go');
  expect([(await run.result()).status, lines(folder)]).toEqual(['completed', 'make rm make rm']);
});

test("a stop at the budget ends a branch's wait but not a clean-up's, also as the history alone tells it", async () => {
  world.model.script = () => ({ usage: { input_tokens: 0, output_tokens: 5000 }, text: 'Done.' });
  const folder = world.folder();
  const tenuto = folder.client();
  const run = await folder.start(
    logging(`'make' -> defer() => [ 'rm' -> @wait-for(gone) ] -> [ @wait-for(go) || [ Plan -> Plan ] ]`),
    { budgetUsd: 0.05 },
  );
  await run.nextQuestion();
  await run.answer({ decision: 'reject' });
  await until(async () => (await run.summary()).awaiting?.includes('gone'));
  await run.cancel({ force: true });

  await tenuto.resume(run.id, { budgetUsd: 5 });
  for (const name of ['go', 'gone']) await tenuto.send(run.id, name);
  expect([(await run.result()).status, lines(folder)]).toEqual(['completed', 'make rm make rm']);
});
