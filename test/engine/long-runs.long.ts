import { type Folder, gate, isRunning, until, useWorld } from '../support/world';

const world = useWorld();

// So short that a few steps fill a history.
const SHORT = { maxHistoryEvents: 40 };

/** A branch that keeps filling history until the file `enough` exists. */
const CHURN = '[@spin(max=1000) -> Bash:"sleep 0.02; [ -e enough ]" (if failed)~> @spin]';

async function generations(folder: Folder, id: string) {
  const { stdout } = await folder.temporal('workflow', 'list', '-q', `WorkflowId = '${id}'`, '-o', 'json');
  return JSON.parse(stdout).length;
}

async function continuedTwiceMore(folder: Folder, id: string) {
  const before = await generations(folder, id);
  await until(async () => (await generations(folder, id)) >= before + 2);
}

test('items and loop passes run once each, and keep their order', async () => {
  const folder = world.folder();
  const run = await folder.run(
    `Bash:"seq 30":items -> each({items}, as=n, limit=3) => [ race() => [ Bash:"echo {n} >> log; echo {n}" || @never ] ]:all ->
     @again(max=20) -> Bash:"echo x >> passes; [ $(wc -l < passes) -eq 12 ]" (if failed)~> @again`,
    SHORT,
  );
  const numbers = Array.from({ length: 30 }, (_, index) => String(index + 1));
  expect(run).toMatchObject({ status: 'completed', vars: { all: numbers } });
  expect(folder.read('log').trim().split('\n').sort()).toEqual(numbers.toSorted());
  expect(folder.read('passes')).toBe('x\n'.repeat(12));
  expect(run.steps).toHaveLength(1 + 60 + 12);
  expect(await generations(folder, run.id)).toBeGreaterThan(1);
  expect((await folder.json('ls')).filter(({ id }) => id === run.id)).toHaveLength(1);
});

test('a question, its deadline, a running command and a request in flight all carry over', async () => {
  const held = gate();
  world.model.script = () => held.opened.then(() => 'Planned.');
  const folder = world.folder();
  const handle = await folder.start(
    `[ @review(timeout=1h):note || Bash:"echo x >> log; until [ -e enough ]; do sleep 0.05; done; echo long":long ||
       Plan:plan || ${CHURN} ]`,
    SHORT,
  );
  const question = await handle.nextQuestion();
  await until(() => world.model.requests.length === 1);
  await continuedTwiceMore(folder, handle.id);
  expect(await handle.nextQuestion()).toEqual(question);
  await until(async () => (await folder.client().inbox()).some(({ run }) => run === handle.id));

  expect((await handle.answer({ question: question!.id, decision: 'approve', note: 'yes' })).taken).toBe(
    true,
  );
  held.open();
  folder.write({ enough: '' });
  const run = await handle.result();
  expect(run).toMatchObject({ status: 'completed', vars: { note: 'yes', long: 'long', plan: 'Planned.' } });
  expect(folder.read('log')).toBe('x\n');
  expect(world.model.requests).toHaveLength(1);
  expect(run.usage.costUsd).toBe(run.steps.find(({ name }) => name === 'Plan')!.costUsd);
});

test('timers do not start again with each new history', async () => {
  const flow = `race() => [ [@wait("3s") -> @review(timeout=3s, fallback=skip) -> Bash:"echo fired"] || ${CHURN} ]`;
  expect((await world.folder().run(flow, SHORT)).output).toBe('fired');
});

test('no answer is lost, whenever it arrives', async () => {
  const folder = world.folder();
  const handle = await folder.start(
    `Bash:"seq 25":items -> each({items}, as=n, limit=2) => [ @ask-human:"{n}" ]`,
    SHORT,
  );
  for (let question; (question = await handle.nextQuestion());) {
    expect(await handle.answer({ question: question.id, text: `${question.prompt}!` })).toMatchObject({
      taken: true,
    });
  }
  expect((await handle.result()).output).toEqual(Array.from({ length: 25 }, (_, index) => `${index + 1}!`));
  expect(await generations(folder, handle.id)).toBeGreaterThan(1);
});

test('cancel still ends a command that an earlier history started', async () => {
  const folder = world.folder();
  const handle = await folder.start(`Bash:"echo $$ > pid; sleep 600" || ${CHURN}`, SHORT);
  await continuedTwiceMore(folder, handle.id);
  expect((await handle.cancel()).status).toBe('cancelled');
  expect(isRunning(folder.read('pid'))).toBe(false);
});
