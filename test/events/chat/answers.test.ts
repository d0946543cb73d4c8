import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openWorkspace } from '../../../features';
import { admit } from '../../../features/events/chat/admit';
import type { Update } from '../../../features/events/chat/bot';
import { openContent } from '../../../features/events/chat/content';
import { checkChats } from '../../../features/events/chat/doctor';
import { identify } from '../../../features/events/chat/identify';
import { signature } from '../../../features/events/chat/relay';
import { answerIn, tellingIn } from '../../../features/events/chat/replies';
import { BotStore, type Message } from '../../../features/events/chat/store';
import type { Question, StepRecord } from '../../../protocol/run';
import { readAnswer } from '../../../record/answers';
import { budgetQuestion } from '../../../record/agent-questions';
import { permissionQuestion } from '../../../record/permissions';
import { until } from '../../support/world';
import { SlackStandIn } from './slack';
import { KEY, messageWith } from './support';
import { TelegramStandIn } from './telegram';

const newFolder = () => mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'chat-'));

function update(kind: Update['kind'], text: string, rest: Partial<Update> = {}): Update {
  const target = { chat: '-100', id: '1' };
  return {
    id: text,
    kind,
    user: { id: '41' },
    target,
    handle: '2',
    text,
    sentAt: 1000,
    isForBot: true,
    ...rest,
  };
}

describe('what the run makes of a button or a reply', () => {
  type Spec = Partial<Question> & { above?: number };
  function outcome(spec: Spec, given: Update) {
    const message = messageWith(spec);
    const question = message.question as Question;
    const answer = answerIn(given, message, question);
    return typeof answer === 'string' ? answer : readAnswer(answer, question, spec.above);
  }
  const buttons = (spec: Spec) =>
    Object.fromEntries(
      openContent(messageWith(spec)).buttons.map(({ label, data }) => [
        label,
        outcome(spec, update('tap', data)),
      ]),
    );
  const replied = (spec: Spec, words: string) => outcome(spec, update('reply', words));
  const approved = (value: unknown) => ({ decision: 'approve', value });
  const Reject = { decision: 'reject', note: '' };
  const budget = budgetQuestion({ id: 'a', name: 'a' }, 'run', 5, 5);
  const host = permissionQuestion({ kind: 'network', host: 'x.example' }, 'An agent');
  const tool = permissionQuestion({ kind: 'tool', id: '1', call: 'rm', by: 'a rule' }, 'An agent');

  test('each kind of question has its buttons', () => {
    expect(buttons({ canRetry: true })).toEqual({
      Approve: approved(''),
      Retry: { decision: 'retry', note: '' },
      Reject,
    });
    expect(buttons(tool)).toEqual({ Approve: approved(''), Reject });
    expect(buttons(budget)).toEqual({ 'Use 10.00': approved(10), Reject });
    expect(buttons(host)).toEqual({
      'for this run': approved('for this run'),
      always: approved('always'),
      no: approved('no'),
      Reject,
    });
    expect(buttons({ kind: 'text', choices: ['2', '1'] })).toEqual({
      1: approved('1'),
      2: approved('2'),
      Reject,
    });
    expect(buttons({ kind: 'text' })).toEqual({ Reject });
    expect(buttons({ kind: 'text', secret: true, choices: ['a'], default: 'a' })).toEqual({});
  });

  test.each(['no, wait', 'yes, but not yet', 'approve', 'approve: no', 'retry later?', `${KEY}:approve`])(
    'the reply "%s" decides nothing',
    (words) => {
      for (const spec of [{ canRetry: true }, tool, host, budget])
        expect(typeof replied(spec, words)).toBe('string');
    },
  );

  test('a reply gives a note, a budget or a form', () => {
    expect(replied({}, 'Reject: too\nrisky')).toEqual({ decision: 'reject', note: 'too\nrisky' });
    expect(replied({}, 'retry: again')).toContain('no step before it');
    expect(replied(budget, ' $20 ')).toEqual(approved(20));
    expect(replied({ kind: 'text' }, 'reject')).toEqual(approved('reject'));
    const form: Spec = { kind: 'text', fields: { name: { type: 'string' } } };
    expect(replied(form, '{“name”: “Ada”}')).toEqual(approved({ name: 'Ada' }));
    expect(replied(form, '{"name": "“Ada”"}')).toEqual(approved({ name: '“Ada”' }));
  });
});

test('among several agents, a reply names the one to tell', () => {
  const agent = (name: string, status = 'running') =>
    ({ id: `${name}-id`, name, status, isAgent: true }) as StepRecord;
  const two = [agent('Explore'), agent('$tester')];
  expect(tellingIn('Stop', [agent('Explore', 'passed')])).toContain('No agent is running');
  expect(tellingIn('Note: be brief', [two[0]])).toEqual({ text: 'Note: be brief' });
  expect(tellingIn('Note: be brief', two)).toContain('"Explore:", "$tester:" or "all:"');
  expect(tellingIn('Tester: be brief', two)).toMatchObject({ text: 'be brief', step: 'Tester' });
  expect(tellingIn('All: be brief', two)).toEqual({ text: 'be brief', all: true });
});

test('a name cannot hide its id, or hold control codes', () => {
  expect(signature('slack', 'U1', 'Ada\u202e\n(Slack U2)')).toBe('Ada (Slack U2) (Slack U1)');
  expect(signature('telegram', '41')).toBe('Telegram 41');
});

describe('the inbox', () => {
  async function inboxAfter(message: Message, ...updates: Update[]) {
    const home = newFolder();
    const store = new BotStore(home, 'bot');
    await store.saveMessage(message);
    const take = (one: Update) => admit({ home, service: 'telegram', store }, one);
    for (const one of updates) await take(one);
    return { store, take, entries: store.inbox() };
  }

  test('takes an update once, also after it was dealt with', async () => {
    const reply = update('reply', 'blue');
    const { store, take, entries } = await inboxAfter(messageWith({ kind: 'text' }), reply, reply);
    expect(entries).toMatchObject([{ worker: 'poster', task: { type: 'answer' } }]);
    await store.finish(entries[0]);
    await take(reply);
    expect(store.inbox()).toEqual([]);
  });

  test('has words that were written before the outcome as an answer, and later ones for the agent', async () => {
    const closed = { ...messageWith({ kind: 'text' }), closedAt: 2000 };
    const { entries } = await inboxAfter(
      closed,
      update('reply', 'late'),
      update('reply', 'new', { sentAt: 3000 }),
    );
    expect(entries.map(({ task }) => task.type)).toEqual(['answer', 'tell']);
  });

  test.each<[string, Message, Update]>([
    [
      'never taken from a chat',
      { ...messageWith({ secret: true }), closedAt: 1 },
      update('reply', 'private'),
    ],
    ['Your id, 66,', messageWith({}), update('reply', 'private', { user: { id: '66', name: '41' } })],
    ['not a button', messageWith({ secret: true }), update('tap', `${KEY}:approve`)],
    ['not a button', messageWith({}), update('tap', 'another:approve')],
    [
      'no open question',
      messageWith({}),
      update('tap', `${KEY}:approve`, { target: { chat: '66', id: '1' } }),
    ],
    ['Only text', messageWith(), update('reply', ' ')],
    ['Your id is 41', messageWith({}), update('text', 'private')],
  ])('keeps no text of what it refuses with "%s"', async (refusal, message, given) => {
    const { entries } = await inboxAfter(message, given);
    expect(entries).toMatchObject([
      { update: { text: '' }, task: { text: expect.stringContaining(refusal) } },
    ]);
  });

  test("ignores a channel's other messages", async () => {
    const other = update('reply', 'lunch?', { target: { chat: '-100', id: '9' }, isForBot: false });
    expect((await inboxAfter(messageWith({}), other)).entries).toEqual([]);
  });

  test('takes a tap on the first copy of a message that was posted twice', async () => {
    const target = { chat: '-100', id: '0' };
    const { store, entries } = await inboxAfter(messageWith({}), update('tap', `${KEY}:approve`, { target }));
    expect(entries).toMatchObject([{ task: { type: 'answer' } }]);
    expect(store.messageAt(target)?.run).toBe('release');
  });

  test('lets nobody answer while the settings are broken', async () => {
    const project = newFolder();
    writeFileSync(join(project, '.env'), 'TENUTO_NOTIFY_TELEGRAM_USERS=41,@ada');
    const message = { ...messageWith({}), origin: { project, cwd: project, shell: {} } };
    const { entries } = await inboxAfter(message, update('tap', `${KEY}:approve`));
    expect(entries).toMatchObject([{ task: { text: expect.stringContaining('cannot be read') } }]);
  });
});

describe('setting up', () => {
  const workspaceWith = (env: Record<string, string>) =>
    openWorkspace({ cwd: newFolder(), env: { ...env, TENUTO_HOME: newFolder() } });

  test('doctor names what is missing', () => {
    const check = (env: Record<string, string>) =>
      checkChats(workspaceWith(env)).map(({ status, detail }) => `${status}: ${detail}`);
    const bot = { TENUTO_NOTIFY_TELEGRAM_TOKEN: '12:a', TENUTO_NOTIFY_TELEGRAM_CHAT: '41' };
    expect(check({ TENUTO_NOTIFY_SLACK: 'https://hooks.example/a' })).toEqual([]);
    expect(check(bot)).toEqual([expect.stringMatching(/^warning: .*TELEGRAM_USERS\. `tenuto chat id`/)]);
    expect(check({ ...bot, TENUTO_NOTIFY_TELEGRAM_USERS: '41 42' })).toEqual([
      'ok: answers are taken from 41, 42',
    ]);
    expect(check({ ...bot, TENUTO_NOTIFY_TELEGRAM_USERS: '@ada' })).toEqual([
      expect.stringMatching(/^error: .*not names/),
    ]);
    expect(check({ TENUTO_NOTIFY_SLACK_USERS: 'U1' })).toEqual([
      expect.stringMatching(/BOT_TOKEN, \w+APP_TOKEN, \w+CHANNEL$/),
    ]);
  });

  test.each([SlackStandIn, TelegramStandIn])('`chat id` needs only the tokens: %p', async (StandIn) => {
    const chat = await new StandIn().start();
    const tokens = Object.entries(chat.env).filter(([name]) => /TOKEN|API/.test(name));
    const senders = identify(workspaceWith(Object.fromEntries(tokens)), () => undefined).finally(() =>
      chat.close(),
    );
    await until(() => chat.isListenedTo);
    expect(await chat.responseTo('eve', 'hello')).toContain(`Your id is ${chat.ids.eve}`);
    expect(await senders).toMatchObject([{ name: 'Eve', user: chat.ids.eve }]);
  });
});
