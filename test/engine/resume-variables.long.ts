import { KEYS, onTerminal } from '../support/terminal';
import { useWorld } from '../support/world';

const world = useWorld();

const FLOW = 'Bash:"test -e mended":check -> Bash:"echo ${TARGET-none} ${EXTRA-none} $DEPLOY_TOKEN > sent"';

/** A run that was started with `TARGET=staging` has failed. Returns its folder, in a shell that lacks that. */
async function afterFailure(id: string) {
  const folder = world.folder({ 'deploy.flow': FLOW });
  const first = { TARGET: 'staging', DEPLOY_TOKEN: 'expired-token', TMUX_PANE: '%1' };
  expect((await folder.withEnv(first).tenuto('run', 'deploy.flow', '--id', id)).code).toBe(1);
  return folder.write({ mended: '' }).withEnv({ EXTRA: 'new', DEPLOY_TOKEN: 'fresh-token', TMUX_PANE: '%2' });
}

test.each([
  ['keep', KEYS.enter, 'staging none fresh-token\n'],
  ['replace', KEYS.down + KEYS.enter, 'none new fresh-token\n'],
])('on a terminal, a person may %s the variables, and a new key always counts', async (id, keys, sent) => {
  const folder = await afterFailure(id);
  const terminal = onTerminal(folder, 'resume', id);
  await terminal.when("Use this shell's", keys);
  expect(await terminal.exited).toBe(0);
  expect(terminal.screen()).toContain('TARGET was "staging", and is not set');
  expect(terminal.screen()).not.toMatch(/DEPLOY_TOKEN was|TMUX/);
  expect(folder.read('sent')).toBe(sent);
});

test('`fork` asks too, and Ctrl-C starts nothing', async () => {
  const folder = await afterFailure('forked');
  const terminal = onTerminal(folder, 'fork', 'forked', '--from', 'check');
  await terminal.when("Use this shell's", KEYS.ctrlC);
  expect(await terminal.exited).toBe(130);
  expect((await folder.json('status', 'last')).id).toBe('forked');
});

test("a script gets its shell's variables, and is told their names only", async () => {
  const folder = await afterFailure('script');
  const { stderr } = await folder.tenuto('resume', 'script');
  expect(stderr).toContain('These differ: EXTRA, TARGET\n');
  expect(folder.read('sent')).toBe('none new fresh-token\n');
});
