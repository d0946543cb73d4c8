import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Home } from '../../../storage/home';
import { Lock } from '../../../storage/lock';
import { saidIn, untilMarked, WAITS } from '../../steering/support';
import { KEYS, onTerminal } from '../../support/terminal';
import { until } from '../../support/world';
import { useRig } from './rig';
import { VENDORS } from './vendors';

const { world, services, answers, using } = useRig();

/** Presses keys again if nothing comes of them, since a program draws its screen before it listens. */
async function press(terminal: ReturnType<typeof onTerminal>, keys: string, effect: RegExp) {
  for (let tries = 0; tries < 5; tries++) {
    await terminal.when('', keys);
    if (await until(() => effect.test(terminal.screen()), 8000).catch(() => false)) return;
  }
  await terminal.when(effect);
}

test("a program's interface ends with its terminal, even with no worker, and the run goes on", async () => {
  const folder = using('codex');
  answers({ call: VENDORS.codex.shell(WAITS) }, { text: 'Done.' });
  const handle = await folder.start('codex:"Count the zebras"');
  await until(() => folder.has('began'), 180_000);
  const terminal = onTerminal(folder, 'attach', handle.id);
  await untilMarked(world, handle, '0-0', 'hold');
  folder.write({ go: '' });
  await terminal.when(/trust this folder/i);

  const home = new Home(world.tenutoHome);
  const lock = home
    .spool((await handle.status()).steps[0].spool)
    .part('1-0')
    .file('job.lock');
  expect(Lock.isHeld(lock)).toBe(true);
  const workers = home.workerNames().flatMap((name) => home.worker(name).pid() ?? []);
  for (const pid of workers) process.kill(pid, 'SIGSTOP');
  terminal.close();
  await until(() => !Lock.isHeld(lock)).finally(() => workers.forEach((pid) => process.kill(pid, 'SIGCONT')));
  expect(await handle.result()).toMatchObject({ error: null, output: 'Done.' });
});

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
    // Claude Code's question about trust can jump back to "No" between two keys.
    const projects = { [dirname(folder.path)]: { hasTrustDialogAccepted: true } };
    writeFileSync(join(world.home, '.claude.json'), JSON.stringify({ projects }));
    const terminal = onTerminal(folder, 'attach', handle.id);
    world.afterTest(terminal.close);
    // A program may ask the terminal what it can do.
    terminal.emulator.onData((answer) => void terminal.when('', answer));
    await untilMarked(world, handle, '0-0', 'hold');
    folder.write({ go: '' });
    services.script = ({ text, results }) => {
      if (text.includes('handed the conversation back')) return { text: 'Done.' };
      if (!text.includes('Show the key')) return { text: 'Ready.' };
      return results.length < 2
        ? { call: vendor.shell('cat .env; echo looked-$((6*7))') }
        : { text: 'I have looked.' };
    };
    await until(() => /Working on it\.|trust this folder/i.test(terminal.screen()), 180_000);
    if (/trust this folder/i.test(terminal.screen())) await press(terminal, KEYS.enter, /Working on it\./);
    await press(terminal, 'Show the key', /Show the key/);
    await press(terminal, KEYS.enter, /I have looked\./);
    await press(terminal, '/quit', /\/quit/);
    await press(terminal, KEYS.enter, /Handed back\./);
    expect(await terminal.exited).toBe(0);

    expect(await handle.result()).toMatchObject({ error: null, output: 'Done.' });
    expect(services.asks.at(-1)!.text).toMatch(
      /Count the zebras.*Show the key.*looked-42.*handed the conversation back/s,
    );
    expect(services.asks.at(-1)!.text).not.toContain('from-dotenv');
  });
});
