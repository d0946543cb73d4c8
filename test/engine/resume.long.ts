import type { RunHandle } from '../../index';
import { type Folder, isRunning, until, useWorld } from '../support/world';

const world = useWorld();

/** A folder whose steps log to the one above it, where that changes none of its files. */
function workFolder(files: Record<string, string> = {}) {
  const inside = Object.entries({ '.keep': '', ...files }).map(([name, text]) => [`work/${name}`, text]);
  return world.folder(Object.fromEntries(inside)).within('work');
}

/** A step that logs its name, and fails while a file `<name>.broken` exists. */
const step = (name: string) => `Bash:"echo ${name} >> ../log; [ ! -e ${name}.broken ]"`;
const ran = (folder: Folder) => folder.read('../log').trim().split('\n');
const mend = (folder: Folder) => folder.spawn('bash', ['-c', 'rm -f *.broken ../log']).ended;

async function resumed(folder: Folder, id: string, options = {}) {
  return (await folder.client().resume(id, options)).result();
}

async function approve(handle: RunHandle) {
  const question = (await handle.nextQuestion())!;
  await handle.answer({ decision: 'approve' });
  return question;
}

test('finished steps, branches, items and approvals are kept, and the id stays', async () => {
  const folder = workFolder({ 'b.broken': '', '2.broken': '' });
  const handle = await folder.start(`Plan:plan -> @review -> Bash:"seq 3":items ->
    [ ${step('a')} || ${step('b')} || each({items}, as=n) => [ ${step('{n}')} ] ] -> @ship -> Bash:"echo {plan}"`);
  await approve(handle);
  const failed = await handle.result();
  expect(failed.status).toBe('failed');
  await mend(folder);

  const again = await world.project().client().resume(handle.id);
  expect((await approve(again)).id).toBe('ship-2');
  const run = await again.result();
  expect(run).toMatchObject({ id: handle.id, status: 'completed', output: 'Done.', usage: failed.usage });
  expect(ran(folder).sort()).toEqual(['2', 'b']);
  expect(world.model.requests).toHaveLength(1);
  expect(run.steps[0]).toMatchObject({ kept: true, costUsd: failed.steps[0].costUsd });
  expect((await folder.tenuto('logs', run.id, 'Plan')).stdout).toContain('Done.');
  await until(
    async () =>
      (await folder.json('ls'))
        .filter(({ id }) => id === run.id)
        .map(({ status }) => status)
        .join() === 'completed',
  );
});

test('a failed agent continues its conversation', async () => {
  const tools = [{ name: 'bash', input: { command: 'echo worked >> tools; echo result' } }];
  world.model.script = ({ turn }) =>
    turn === 1 ? { tools } : { error: { status: 402, type: 'billing_error' } };
  const folder = workFolder();
  const { id, status } = await folder.run('general-purpose:"Work"');
  expect(status).toBe('failed');

  world.model.script = () => 'Finished.';
  expect(await folder.tenuto('resume', id)).toMatchObject({ code: 0, stdout: 'Finished.\n' });
  expect(world.model.requests.map(({ turn }) => turn)).toEqual([1, 2, 2]);
  expect(world.model.requests[2].toolResults[0].content).toContain('result');
  expect(folder.read('tools')).toBe('worked\n');
});

test('a rejected run asks again, and a cancelled one goes on', async () => {
  const folder = workFolder();
  const handle = await folder.start(
    `${step('a')} -> @review -> Bash:"echo b >> ../log; [ -e go ] || sleep 600"`,
  );
  const first = (await handle.nextQuestion())!;
  await handle.answer({ decision: 'reject' });
  await handle.result();

  const second = await folder.client().resume(handle.id);
  await second.nextQuestion();
  expect((await second.answer({ question: first.id, decision: 'approve' })).taken).toBe(false);
  await approve(second);
  await until(() => ran(folder).length === 2);
  await expect(folder.client().resume(handle.id)).rejects.toThrow('has not ended');
  await second.cancel();

  folder.write({ go: '' });
  expect((await resumed(folder, handle.id)).status).toBe('completed');
  expect(ran(folder)).toEqual(['a', 'b', 'b']);
});

test('a failure that an arm dealt with is not repeated, and a race is not run again', async () => {
  const folder = workFolder({ 'deploy.broken': '', 'rollback.broken': '' });
  const { id } = await folder.run(
    `race() => [ Bash:"echo slow >> ../log; sleep 600" || Bash:"until [ -s ../log ]; do sleep 0.05; done" ] ->
     ${step('deploy')} (if failed)~> ${step('rollback')}`,
  );
  await mend(folder);
  expect((await resumed(folder, id)).status).toBe('completed');
  expect(ran(folder)).toEqual(['rollback']);
});

test('--skip passes over the failed step, with all of its retries', async () => {
  const folder = workFolder({ 'b.broken': '' });
  const { id } = await folder.run(
    `${step('a')} -> ${step('b').replace('Bash', 'Bash(retry=1)')} -> ${step('c')}`,
  );
  expect((await folder.tenuto('resume', id, '--skip')).code).toBe(0);
  expect(ran(folder)).toEqual(['a', 'b', 'b', 'c']);
});

test('--from runs a step again with all after it, but not its siblings', async () => {
  const folder = workFolder();
  const { id } = await folder.run(`${step('a')} -> [ ${step('b')}:bee || ${step('c')} ] -> ${step('d')}`);
  await mend(folder);
  expect(await folder.tenuto('resume', id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has completed'),
  });
  await expect(resumed(folder, id, { from: 'Bash' })).rejects.toThrow(
    /could be step 1 \(Bash\), .* \(Bash:bee\)/,
  );
  await expect(resumed(folder, id, { from: 'nope' })).rejects.toThrow('no step that ran is called nope');
  expect((await folder.tenuto('resume', id, '--from', 'bee')).code).toBe(0);
  expect(ran(folder)).toEqual(['b', 'd']);
});

describe('--flow', () => {
  const FLOW = `Bash:"echo a >> ../log; echo A":a -> Bash:"echo b{a} >> ../log" -> ${step('c')} -> @review -> ${step('d')}`;

  async function failedAfterApproval() {
    const folder = workFolder({ 'd.broken': '' });
    const handle = await folder.start(FLOW);
    await approve(handle);
    await handle.result();
    await mend(folder);
    return { folder, id: handle.id };
  }

  test('keeps what is unchanged, though lines were added above it', async () => {
    const { folder, id } = await failedAfterApproval();
    folder.write({ 'new.flow': `# Edited.\n${step('new')} ->\n${FLOW.replace('echo A', 'echo B')}` });
    expect((await folder.tenuto('resume', id, '--flow', 'new.flow', '--headless')).code).toBe(0);
    expect(ran(folder)).toEqual(['new', 'a', 'bB', 'd']);
  });

  test('asks again when what was approved has changed, even with the same output', async () => {
    const { folder, id } = await failedAfterApproval();
    const handle = await folder.client().resume(id, { flow: { text: FLOW.replace('echo c', 'echo other') } });
    expect((await handle.nextQuestion())?.name).toBe('review');
    expect(ran(folder)).toEqual(['other']);
  });
});

test('a secret parameter is still known, and still hidden', async () => {
  const folder = workFolder({ 'b.broken': '' });
  const flow = `---\nparams: {KEY: {secret: true}}\n---\nBash:"echo {{KEY}} >> ../log" -> ${step('b')} -> Bash:"echo {{KEY}} | tee -a ../log"`;
  const { id } = await folder.run(flow, { params: { KEY: 'k-123' } });
  await mend(folder);
  expect((await resumed(folder, id)).output).toBe('[secret]');
  expect(ran(folder)).toEqual(['b', 'k-123']);
});

test('equal steps in a race keep their own results, so what follows is not done twice', async () => {
  const folder = workFolder({ 'end.broken': '' });
  const side = (name: string) =>
    `[Bash:"echo prep >> ../log" -> Bash:"until [ -e ${name} ]; do sleep 0.05; done; echo ${name}"]`;
  const { id } = await folder
    .write({ fast: '' })
    .run(
      `race() => [ ${side('slow')} || ${side('fast')} ]:side -> Bash:"echo deploy {side} >> ../log" -> ${step('end')}`,
    );
  await mend(folder);
  await folder.spawn('mv', ['fast', 'slow']).ended;
  expect((await resumed(folder, id)).vars.side).toBe('fast');
  expect(ran(folder)).toEqual(['end']);
});

test('an item keeps its own results when the list around it changes', async () => {
  const folder = workFolder();
  const flow = `each("{{ITEMS}}", as=n, limit=1) => [ Bash:"echo {n} > ../current" -> Bash:"tee -a ../log < ../current" ]`;
  const { id } = await folder.run(flow, { params: { ITEMS: 'a\nb' } });
  await mend(folder);
  expect((await resumed(folder, id, { params: { ITEMS: 'new\na\nb' } })).output).toEqual(['new', 'a', 'b']);
  expect(ran(folder)).toEqual(['new']);
});

describe('after an edit to a step that writes', () => {
  const flow = (write: string) =>
    `[ [Bash:"${write}" -> Bash:"echo check >> ../log; sh code"] || ${step('beside')} ] -> ${step('ship')}`;

  test.each([
    ['other code, the check runs again', "echo 'exit 1' > code", 'failed', ['check']],
    [
      'an ignored file, what follows runs again',
      "echo 'exit 0' > code; touch built",
      'completed',
      ['check', 'ship'],
    ],
    ['the same code, what follows is kept', "printf 'exit 0\\n' > code", 'completed', ['']],
  ])('%s', async (_, write, status, again) => {
    const folder = workFolder({ '.gitignore': 'built\n' });
    await folder.spawn('git', ['init']).ended;
    const { id } = await folder.run(flow("echo 'exit 0' > code"));
    await mend(folder);
    expect((await resumed(folder, id, { flow: { text: flow(write) } })).status).toBe(status);
    expect(ran(folder)).toEqual(again);
  });
});

test('of two resumes at once, one starts and the other is told', async () => {
  const folder = workFolder({ 'a.broken': '' });
  const { id } = await folder.run(`${step('a')} -> Bash:"echo {{WHO:nobody}} >> ../log"`);
  await mend(folder);
  const tries = await Promise.allSettled(['x', 'y'].map((WHO) => resumed(folder, id, { params: { WHO } })));
  const winner = tries.findIndex(({ status }) => status === 'fulfilled');
  expect(tries[1 - winner]).toMatchObject({
    reason: { message: expect.stringMatching(/another command|has not ended/) },
  });
  expect(ran(folder)).toEqual(['a', 'xy'[winner]]);
});

test('a resumed run has its scratch folder, and cancel ends what it had started before', async () => {
  world.model.script = ({ turn, prompt, system, toolResults }) => {
    const notes = `${/\S+\/scratch\/\w+/.exec(system)![0]}/notes`;
    const command = prompt.includes('Write') ? `echo noted > ${notes}` : `cat ${notes}`;
    return turn === 1 ? { tools: [{ name: 'bash', input: { command } }] } : `Got ${toolResults[0].content}`;
  };
  const folder = workFolder({ 'a.broken': '' });
  const { id } = await folder.run(
    `Bash:"sleep 600 > /dev/null 2>&1 & echo $! > pid" -> general-purpose:"Write" -> ${step('a')} ->
     general-purpose(context=none):"Read":notes -> @review`,
  );
  await mend(folder);
  const handle = await folder.client().resume(id);
  expect((await handle.nextQuestion())!.context).toContain('noted');
  expect(isRunning(folder.read('pid'))).toBe(true);
  await handle.cancel();
  expect(isRunning(folder.read('pid'))).toBe(false);
});
