import type { Listener, Update } from '../../../features/events/chat/bot';
import { closedContent, openContent } from '../../../features/events/chat/content';
import { botName, openBot, type ServiceName, setupOf } from '../../../features/events/chat/setup';
import { asTyped } from '../../../features/events/chat/slack-updates';
import { readNotifySettings } from '../../../project/settings/notify';
import { gate, until } from '../../support/world';
import { SlackStandIn } from './slack';
import type { ChatStandIn } from './stand-in';
import { messageWith } from './support';
import { TelegramStandIn } from './telegram';

const MARKUP = '<!channel> @everyone *bold* <http://a.example|b> &amp; :smile:';
const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

const setupFor = (service: ServiceName, env: Record<string, string>) =>
  setupOf(service, readNotifySettings({}, env), {});

async function open<Chat extends ChatStandIn>(service: ServiceName, chat: Chat) {
  await chat.start();
  cleanUps.push(() => chat.close());
  const { connection, chat: channel } = setupFor(service, chat.env);
  const bot = openBot(connection!);
  const taken: Update[] = [];
  const post = (message = messageWith({ kind: 'approval' })) => bot.post(channel!, openContent(message));
  function listen(overrides: Partial<Listener> = {}) {
    const stop = new AbortController();
    const listener = {
      take: async (update: Update) => void taken.push(update),
      threads: () => [],
      connected() {},
      ...overrides,
    };
    const ended = bot.listen(listener, stop.signal).catch((error) => error);
    cleanUps.push(() => (stop.abort(), ended));
    return ended;
  }
  return { chat, bot, connection: connection!, taken, post, listen };
}

describe.each([
  ['slack', SlackStandIn, 'chat.postMessage'],
  ['telegram', TelegramStandIn, 'sendMessage'],
] as [ServiceName, new () => ChatStandIn, string][])('%s', (service, StandIn, posting) => {
  test('text from a step stays text, and the longest message and outcome fit', async () => {
    const { chat, bot, post } = await open(service, new StandIn());
    const choices = ['', MARKUP.slice(0, 20), ...Array<string>(38).fill('&😀'.repeat(20))];
    const message = messageWith({ kind: 'text', choices }, MARKUP + '<😀&'.repeat(3000));
    const place = await post(message);
    const [shown] = structuredClone(chat.messages);
    expect(shown.text).toContain(MARKUP);
    expect(shown.text).toContain(message.notice.command);
    expect(shown.buttons).toHaveLength(41);
    expect(shown.buttons[1].label).toBe(choices[1]);

    const closed = closedContent(message, `Answered by ${'<😀'.repeat(500)}`);
    await bot.edit(place, closed);
    await bot.edit(place, closed);
    expect(await chat.outcomeOf(shown)).toMatch(/^Answered by <😀/);
    expect(chat.broken).toEqual([]);
  });

  test('a failure says whether and when to try again, and holds no token', async () => {
    const { chat, connection, post } = await open(service, new StandIn());
    chat.limitNext.add(posting);
    await expect(post()).rejects.toMatchObject({ outlook: { passing: true, waitMs: 1000 } });
    const wrong = openBot({ ...connection, token: `${connection.token}-wrong` });
    const refused = await wrong.post('1', openContent(messageWith())).catch((error) => error);
    chat.setOffline(true);
    const unanswered = await post().catch((error) => error);
    expect([refused.outlook.passing, unanswered.outlook.passing]).toEqual([false, true]);
    expect(JSON.stringify([refused, unanswered].map((error) => [error.stack, error]))).not.toContain(
      's3cret',
    );
  });

  test('an update is acknowledged only once it is taken, and keeps its id when it comes again', async () => {
    const { chat, post, listen } = await open(service, new StandIn());
    const place = await post();
    const stored = gate();
    const taken: Update[] = [];
    void listen({ take: (update) => (taken.push(update), stored.opened) });
    chat.write('ada', 'a < b & c', await chat.shows('Ship it?'));
    await until(() => taken.length === 1);
    expect(chat.isAcknowledged).toBe(false);
    stored.open();
    chat.repeat();
    await until(() => taken.length === 2 && chat.isAcknowledged);
    expect(taken[0]).toMatchObject({
      kind: 'reply',
      target: place,
      user: { id: chat.ids.ada },
      text: 'a < b & c',
    });
    expect(taken[1].id).toBe(taken[0].id);
  });

  test('a lost connection ends the listening with its cause', async () => {
    const { chat, listen } = await open(service, new StandIn());
    const ended = listen();
    await until(() => chat.isListenedTo);
    chat.setOffline(true);
    expect(await ended).toMatchObject({ outlook: { passing: true } });
    expect(await listen()).toMatchObject({ message: expect.stringContaining('no answer') });
  });
});

test('Slack: a refresh loses no tap, and one that fails is no unhandled rejection', async () => {
  const { chat, taken, post, listen } = await open('slack', new SlackStandIn());
  await post();
  const ended = listen();
  const message = await chat.shows('Ship it?');
  chat.refresh();
  chat.tap('ada', message, 'Approve');
  await until(() => chat.connections === 2);
  chat.tap('bob', message, 'Reject');
  await until(() => taken.length === 2);

  chat.loseNext.add('apps.connections.open');
  chat.refresh();
  expect(await ended).toMatchObject({ outlook: { passing: true } });
});

test('Slack: replies that came while nobody listened are read from their thread, page by page', async () => {
  const { chat, taken, post, listen } = await open('slack', new SlackStandIn());
  const place = await post();
  for (const words of ['one', 'two', 'three']) chat.write('ada', words, chat.messages[0]);
  chat.limitNext.add('conversations.replies');
  void listen({ threads: () => [place] });
  await until(() => taken.length === 3);
  expect(taken.map(({ text }) => text)).toEqual(['one', 'two', 'three']);
  expect(chat.broken).toEqual([]);
});

test.each([
  ['a &lt;b&gt; &amp;amp; c', 'a <b> &amp; c'],
  ['<https://x.example/?a=1&amp;b=2>', 'https://x.example/?a=1&b=2'],
  ['<http://setup.py|setup.py> <mailto:a@b.example|a@b.example>', 'setup.py a@b.example'],
  ['<https://x.example|the page>', 'the page (https://x.example)'],
  ['<@U41> <#C01|ops> <!here> <!subteam^S1|@team>', '@U41 #ops @here @team'],
])('Slack: %s was typed as %s', (sent, typed) => expect(asTyped(sent)).toBe(typed));

test("Telegram: a reply to another bot's message is not meant for this one", async () => {
  const { chat, taken, post, listen } = await open('telegram', new TelegramStandIn());
  await post();
  chat.replyToOtherBot('ada', 'theirs');
  chat.write('ada', 'ours', chat.messages[0]);
  void listen();
  await until(() => taken.length === 2);
  expect(taken.map(({ isForBot }) => isForBot)).toEqual([false, true]);
});

test('Telegram: a second poller ends the first with a 409', async () => {
  const { chat, listen } = await open('telegram', new TelegramStandIn());
  const first = listen();
  await until(() => chat.isListenedTo);
  void listen();
  expect(await first).toMatchObject({ message: 'HTTP 409' });
});

test('Telegram: ids that start anew after a quiet time are not passed over', async () => {
  const { chat, taken, listen } = await open('telegram', new TelegramStandIn());
  void listen();
  chat.write('ada', 'before');
  await until(() => chat.calls.length >= 3);
  chat.nextUpdateId = 7;
  chat.write('ada', 'after');
  await until(() => taken.length === 2);
});

test("two tokens of one bot share its listener, and another bot's does not", () => {
  const telegram = (token: string) =>
    botName(
      setupFor('telegram', { TENUTO_NOTIFY_TELEGRAM_TOKEN: token, TENUTO_NOTIFY_TELEGRAM_CHAT: '1' })
        .connection!,
    );
  const slack = (token: string) =>
    botName(
      setupFor('slack', { TENUTO_NOTIFY_SLACK_BOT_TOKEN: 'xoxb-1', TENUTO_NOTIFY_SLACK_APP_TOKEN: token })
        .connection!,
    );
  expect([telegram('12:new'), slack('xapp-1-A01-2-new')]).toEqual([
    telegram('12:old'),
    slack('xapp-1-A01-1-old'),
  ]);
  expect(telegram('13:old')).not.toBe(telegram('12:old'));
  expect(slack('xapp-1-A02-1-old')).not.toBe(slack('xapp-1-A01-1-old'));
});
