import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BotStore } from '../../../features/events/chat/store';
import { type Folder, gate, until, useWorld } from '../../support/world';
import { SlackStandIn } from './slack';
import type { ChatStandIn, Shown } from './stand-in';
import { TelegramStandIn } from './telegram';

const world = useWorld();
const slack = new SlackStandIn();
const telegram = new TelegramStandIn();
beforeAll(() => Promise.all([slack.start(), telegram.start()]));
afterEach(() => expect([...slack.broken, ...telegram.broken]).toEqual([]));
afterAll(() => [slack, telegram].forEach((chat) => chat.close()));

const dotenv = (env: object) => ({
  '.env': Object.entries(env)
    .map(([name, value]) => `${name}=${value}\n`)
    .join(''),
});
const labels = ({ buttons }: { buttons: { label: string }[] }) => buttons.map(({ label }) => label);

const recordOf = ({ id }: Shown) =>
  BotStore.all(world.tenutoHome)
    .flatMap((store) => store.messages())
    .find(({ place }) => place.id === id);

function filesWith(text: string) {
  return readdirSync(world.tenutoHome, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => {
      try {
        return readFileSync(path).includes(text);
      } catch {
        return false;
      }
    });
}

async function killWorker(folder: Folder) {
  process.kill((await folder.client().services.up()).workerPid!, 'SIGKILL');
}

test.each<[string, ChatStandIn]>([
  ['Slack', slack],
  ['Telegram', telegram],
])('a run is answered and steered from %s, by listed people only', async (_, chat) => {
  const folder = world.folder(dotenv(chat.env));
  const working = gate();
  world.model.script = async () => {
    if (world.model.requests.length === 1)
      return { tools: [{ name: 'ask_human', input: { question: 'Which file?' } }] };
    await working.opened;
    return 'Done.';
  };
  const run = await folder.start(`
    Bash:"echo built | tee -a builds" -> @review:"Ship it?" ->
    @ask-human(choices=["eu", "us <&>"]):"Which region?":region ->
    general-purpose:"Fix it" -> @ask-human(secret=true):"The password?":password`);

  const first = await chat.shows('Ship it?');
  expect(labels(first)).toEqual(['Approve', 'Retry', 'Reject']);
  chat.tap('eve', first, 'Approve');
  await until(() => chat.responses.some((text) => text.includes(`Your id, ${chat.ids.eve}, is not in`)));
  expect(await chat.responseTo('ada', 'no, wait', first)).toContain('Nothing was decided');
  await chat.responseTo('ada', 'Retry: once more', first);
  expect(await chat.outcomeOf(first)).toBe(`Sent back by ${chat.signature('ada')}.`);

  const second = structuredClone(await until(() => chat.messages.find(({ buttons }) => buttons.length > 0)));
  chat.tap('ada', first, 'Reject');
  chat.tap('bob', second, 'Approve');
  chat.repeat();
  chat.tap('ada', second, 'Reject');
  expect(await chat.outcomeOf(second)).toBe(`Approved by ${chat.signature('bob')}.`);
  await until(() =>
    chat.responses.includes(`Your answer came too late. Approved by ${chat.signature('bob')}.`),
  );

  const region = await chat.shows('Which region?');
  expect(await chat.responseTo('ada', 'no, wait', region)).toContain('takes one of: eu, us <&>');
  chat.tap('ada', region, 'us <&>');
  expect(await chat.outcomeOf(region)).toBe(`Answered by ${chat.signature('ada')}: us <&>`);

  const file = await chat.shows('Which file?');
  const typed = 'setup.py, if a < b && &amp; https://x.example/?a=1&b=2';
  chat.failedEdits = 0;
  expect(await chat.responseTo('bob', typed, file)).toBe('The run has your answer.');
  await until(() => chat.failedEdits && world.model.requests.length === 2);
  expect(await chat.responseTo('ada', 'It still asks', file)).toContain('came too late');
  chat.failedEdits = undefined;
  await until(() => recordOf(file)?.closedAt);
  expect(await chat.responseTo('ada', 'Keep the schema', file)).toBe('Told the agent.');
  chat.repeat();
  await until(() => chat.isAcknowledged);
  working.open();

  const password = await chat.shows('The password?');
  const conversation = JSON.stringify(world.model.requests.at(-1)!.body.messages);
  expect(conversation).toContain(typed);
  expect(conversation.split('Keep the schema')).toHaveLength(2);
  expect(password.buttons).toEqual([]);
  for (const message of [password, file])
    expect(await chat.responseTo('ada', 'hunter2-typed', message)).toContain('never taken from a chat');
  await run.answer({ text: 'from-a-terminal', by: 'cy' });
  expect(await chat.outcomeOf(password)).toBe('Answered by cy.');

  expect(await run.result()).toMatchObject({ status: 'completed', vars: { region: 'us <&>' } });
  expect(folder.read('builds')).toBe('built\nbuilt\n');
  expect((await folder.tenuto('status', run.id)).stdout).toContain(`approved by ${chat.signature('bob')}`);
  expect(filesWith('hunter2-typed')).toEqual([]);
  expect(filesWith('s3cret').filter((path) => !/\/environments\/|\/connection\.json$/.test(path))).toEqual(
    [],
  );
});

test('two projects share the bots, through a re-run, a killed listener and an outage', async () => {
  const settings = dotenv({ ...slack.env, ...telegram.env });
  const [here, there] = [world.folder(settings), world.project(settings)];
  const chats = [slack, telegram];

  const earlier = await there.start('@review:"The first time?"', { id: 'twice' });
  const stale = await Promise.all(chats.map((chat) => chat.shows('The first time?')));
  await earlier.cancel();
  const later = await there.start('@review:"The second time?" -> @ask-human:"Why?":why', { id: 'twice' });
  const fresh = await Promise.all(chats.map((chat) => chat.shows('The second time?')));
  for (const [index, chat] of chats.entries()) {
    chat.tap('ada', stale[index], 'Approve');
    await until(() =>
      chat.responses.includes('Your answer came too late. Not answered. The run withdrew the question.'),
    );
    expect(await chat.outcomeOf(stale[index])).toBe('Not answered. The run withdrew the question.');
  }
  expect((await later.status()).questions).toMatchObject([{ id: 'review-1' }]);

  // This project's worker is the listener. The tap is made while nobody listens.
  telegram.setOffline(true);
  telegram.tap('ada', fresh[1], 'Approve');
  await killWorker(here);
  telegram.limitNext.add('editMessageText');
  telegram.setOffline(false);
  for (const [index, chat] of chats.entries())
    expect(await chat.outcomeOf(fresh[index])).toBe(`Approved by ${telegram.signature('ada')}.`);

  const why = await slack.shows('Why?');
  there.write(dotenv({ ...slack.env, [slack.usersVariable]: slack.ids.bob }));
  slack.setOffline(true);
  slack.write('ada', 'She is no longer listed', why);
  slack.write('bob', 'Written in the outage', why);
  slack.setOffline(false);
  expect((await later.result()).vars.why).toBe('Written in the outage');
  expect(telegram.spinning.size).toBe(0);
});
