import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sampleOf } from '../support/model-service';
import { startChatServices } from '../unattended/chat-services';
import { type Folder, REPOSITORY, until, useWorld } from '../support/world';

// Records the histories that test/engine/replay.test.ts replays. It never replaces one: they stand for runs
// that users have. After a change to workflow code, add a recording here.
const FOLDER = join(REPOSITORY, 'test', 'histories');

/** These fields name the machine, and replay does not read them. */
const ANONYMOUS = { identity: 'recorder', taskQueue: { name: 'tenuto-recorded' }, stackTrace: '' };

const world = useWorld();

/** Saves each of the workflows that the filter finds, oldest first. */
async function record(folder: Folder, name: string, filter: string, count = 1) {
  const list = async () =>
    JSON.parse(
      (
        await folder.temporal(
          'workflow',
          'list',
          '-q',
          `${filter} AND ExecutionStatus != 'Running'`,
          '-o',
          'json',
        )
      ).stdout,
    );
  await until(async () => (await list()).length >= count);
  const workflows = (await list())
    .sort((left, right) => left.startTime.localeCompare(right.startTime))
    .slice(0, count);
  mkdirSync(FOLDER, { recursive: true });
  for (const [index, { execution }] of workflows.entries()) {
    const { workflowId, runId } = execution;
    const { stdout } = await folder.temporal('workflow', 'show', '-w', workflowId, '-r', runId, '-o', 'json');
    const history = JSON.parse(stdout, (key, value) => (key in ANONYMOUS ? ANONYMOUS[key] : value));
    expect(history.events.length).toBeGreaterThan(3);
    const file = join(FOLDER, `${name}-${index + 1}.json`);
    if (!existsSync(file)) writeFileSync(file, `${JSON.stringify({ workflowId, history })}\n`);
  }
}

const withId = (id: string) => `WorkflowId = '${id}'`;

test('steps of every kind, with an agent that uses tools, asks and spends its budget', async () => {
  const tools = [
    { name: 'glob', input: { pattern: '*' } },
    { name: 'ask_human', input: { question: 'Which?' } },
  ];
  world.model.script = ({ turn, body }) => {
    const schema = body.output_config?.format?.schema;
    return schema
      ? { json: sampleOf(schema) }
      : turn === 1
        ? { tools, usage: { output_tokens: 20_000 } }
        : 'Done.';
  };
  const chat = await startChatServices();
  world.afterTest(chat.close);
  const folder = world.folder().withEnv(chat.webhook);
  const handle = await folder.start(
    `[(if available Plan)~> Plan(timeout=1h)] -> Bash:"seq 2":items -> each({items}, as=n) => [ Bash:"echo {n}" ] ->
     race() => [ Bash:"sleep 600" || @wait("1s") ] -> [(if "it is fine")~> @notify:"Fine"] ->
     @review(timeout=1s, fallback=skip) -> @ask-human:"Name?"`,
    { id: 'steps', budgetUsd: 0.1 },
  );
  for (let question; (question = await handle.nextQuestion());) {
    if (question.name !== 'review') await handle.answer({ question: question.id, text: '5' });
  }
  expect((await handle.result()).status).toBe('completed');
  await record(folder, 'steps', withId('steps'));
  await record(folder, 'agent', "WorkflowType = 'tenuto:agent'", 2);
  await record(folder, 'notify', "WorkflowType = 'tenuto:notify'");
});

test('a run that fails, is resumed in a queue and is cancelled', async () => {
  const folder = world.folder();
  await folder.run('Bash:"true" -> Bash:"[ -e go ]" -> @review', { id: 'resumed', queue: { name: 'line' } });
  const handle = await folder.write({ go: '' }).client().resume('resumed');
  await handle.nextQuestion();
  expect((await handle.cancel()).status).toBe('cancelled');
  await record(folder, 'resumed', withId('resumed'), 2);
  await record(folder, 'queue', "WorkflowType = 'tenuto:queue'");
});

test('a run that continues as new, with an agent and a question open', async () => {
  world.model.script = ({ turn }) =>
    turn === 1 ? { tools: [{ name: 'ask_human', input: { question: 'Which?' } }] } : 'Done.';
  const folder = world.folder();
  const handle = await folder.start(
    'Plan || [Bash:"seq 20":items -> each({items}, as=n, limit=1) => [ Bash:"touch {n}" ]]',
    { id: 'continued', maxHistoryEvents: 100 },
  );
  await until(() => folder.has('20'));
  await handle.nextQuestion();
  await handle.answer({ text: 'That one.' });
  expect((await handle.result()).status).toBe('completed');
  await record(folder, 'continued', withId('continued'), 2);
});
