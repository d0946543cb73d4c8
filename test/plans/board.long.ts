import { KEYS, onTerminal } from '../support/terminal';
import { CLI, gate, until, useWorld } from '../support/world';
import { hire, repository, task } from './support';

const world = useWorld();

/** A plan in which `slow` works until it is let go. */
function halfDone() {
  const { open, opened } = gate();
  hire(world, { work: async (id) => void (id === 'slow' && (await opened)) });
  const shop = { tasks: [task('quick'), task('slow'), task('last', { depends_on: 'slow' })] };
  return { repo: repository(world, { shop }), finish: open };
}

test('a terminal shows each task while the plan works', async () => {
  const { repo, finish } = halfDone();
  const terminal = onTerminal(repo, 'plan', 'run');
  await terminal.when('❯ Approve', KEYS.enter);
  await terminal.when(/✓ quick +merged.*\n +● slow .*\n +○ last +Build last\.\nrunning/);
  finish();
  expect(await terminal.exited).toBe(0);
  expect(terminal.screen()).toMatch(/✓ last +merged/);
});

test('a log tells of each task as it happens', async () => {
  const { repo, finish } = halfDone();
  const { output, ended } = repo.spawn(process.execPath, [CLI, 'plan', 'run']);
  const [, run] = await until(() => /tenuto approve (\S+)/.exec(output.stderr));
  await repo.tenuto('approve', run!);
  await until(() => output.stderr.includes('quick merged'));
  expect(output.stderr).not.toContain('slow merged');
  finish();
  expect((await ended).stderr).toContain('last merged');
});
