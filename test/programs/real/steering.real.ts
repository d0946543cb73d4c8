import { saidIn, untilMarked, WAITS } from '../../steering/support';
import { KEYS, onTerminal } from '../../support/terminal';
import { until } from '../../support/world';
import { useRig } from './rig';
import { VENDORS } from './vendors';

const { world, services, answers, using } = useRig();

describe.each(Object.entries(VENDORS))('%s', (program, vendor) => {
  async function atWork(env = {}) {
    const folder = using(program).withEnv(env);
    answers({ text: 'Working on it.', call: vendor.shell(WAITS) }, { text: 'Done.' });
    const handle = await folder.start(`${program}:"Count the zebras"`);
    await until(() => folder.has('began'), 180_000);
    return { folder, handle };
  }

  test('is paused after its command and before its next request, and is told once', async () => {
    const { folder, handle } = await atWork();
    await handle.pause();
    await untilMarked(world, handle, '0-0', 'hold');
    folder.write({ go: '' });
    await untilMarked(world, handle, '0', 'result.json');
    expect([folder.read('ended'), services.asks.length]).toEqual(['x\n', 1]);

    await handle.tell('Count the lions too');
    await handle.unpause();
    expect(await handle.result()).toMatchObject({ error: null, output: 'Done.' });
    expect(services.asks.map(({ text }) => saidIn(text))).toEqual([[], ['Count the lions too']]);
    expect(services.asks[1].text).toMatch(/Count the zebras.*whole-42.*Count the lions too/s);
  });

  test('is told with no sandbox', async () => {
    const { folder, handle } = await atWork({ TENUTO_SANDBOX: 'off' });
    services.script = ({ text }) =>
      saidIn(text).length > 0 ? { text: 'Heard.' } : new Promise(() => undefined);
    await handle.tell('Count the lions too');
    folder.write({ go: '' });
    expect(await handle.result()).toMatchObject({ error: null, output: 'Heard.' });
    expect([folder.read('ended'), saidIn(services.asks.at(-1)!.text)]).toEqual([
      'x\n',
      ['Count the lions too'],
    ]);
  });

  test('is taken over in its own interface, within the sandbox, and handed back', async () => {
    const { folder, handle } = await atWork();
    folder.write({ '.env': 'KEY=from-dotenv\n' });
    const terminal = onTerminal(folder, 'attach', handle.id);
    await untilMarked(world, handle, '0-0', 'hold');
    folder.write({ go: '' });
    services.script = ({ text, results }) => {
      if (text.includes('handed the conversation back')) return { text: 'Done.' };
      if (!text.includes('Show the key')) return { text: 'Ready.' };
      return results.length < 2
        ? { call: vendor.shell('cat .env; echo looked-$((6*7))') }
        : { text: 'I have looked.' };
    };
    await terminal.when('Working on it.');
    await until(async () => {
      await terminal.when('', terminal.screen().includes('Show the key') ? KEYS.enter : 'Show the key');
      return until(() => terminal.screen().includes('I have looked.'), 3000).catch(() => false);
    }).catch(() => terminal.when('I have looked.'));
    terminal.close();

    expect(await handle.result()).toMatchObject({ error: null, output: 'Done.' });
    expect(services.asks.at(-1)!.text).toMatch(
      /Count the zebras.*Show the key.*looked-42.*handed the conversation back/s,
    );
    expect(services.asks.at(-1)!.text).not.toContain('from-dotenv');
  });
});
