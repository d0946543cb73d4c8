import { mkdtempSync, realpathSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { repository } from '../../plans/support';
import { BIN, useRig } from './rig';
import { VENDORS } from './vendors';

const { world, services, using } = useRig();

test('the programs that are installed compete, one that is logged out loses, and a fixer goes on from its first try', async () => {
  const bin = mkdtempSync(join(world.root, 'bin-'));
  for (const name of ['claude', 'codex', 'gemini'])
    symlinkSync(realpathSync(join(BIN, name)), join(bin, name));
  const repo = repository(world);
  const folder = using('codex', using('claude', repo)).withEnv({
    ...VENDORS.claude.env({ key: world.model.key, url: world.model.url }),
    // It has no key, so it cannot compare either.
    TENUTO_RUNNER: 'gemini',
    PATH: `${bin}${delimiter}${repo.env.PATH}`,
  });
  services.script = ({ text, tools, results }) => {
    if (text.includes('## Branch 2')) return { text: '{"reason": "It is shorter.", "winner": "2"}' };
    const name = tools.includes('Bash') ? 'claude' : 'codex';
    const isDue = results.length === 0 && (name === 'claude' || text.includes('This is a new task'));
    return isDue ? { call: VENDORS[name].shell(`echo ${name} > sign.txt`) } : { text: `${name} is done.` };
  };
  const params = { TASK: 'Paint the sign', TEST_COMMAND: 'test -s sign.txt' };
  const run = await (await folder.client().start('compete', { params })).result();

  expect(run.error).toBeNull();
  expect(
    run.steps
      .map(({ name }) => name)
      .filter((name) => name !== 'Bash')
      .sort(),
  ).toEqual(['best', 'best', 'claude', 'codex', 'codex', 'gemini']);
  expect(services.asks.at(-1)!.text).toMatch(/\+claude.*\+codex/s);
  expect([repo.read('sign.txt'), repo.branches().length]).toEqual(['codex\n', 3]);
}, 300_000);
