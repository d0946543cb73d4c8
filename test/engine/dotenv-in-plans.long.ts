import { hire, repository, task } from '../plans/support';
import { useWorld } from '../support/world';

const world = useWorld();

test("a plan's commands get from .env only what they name", async () => {
  hire(world);
  const log = world.folder();
  const repo = repository(world, {
    '.gitignore': '.env\n',
    '.tenuto/config.yaml': `allow: { write: [${log.path}] }`,
    'test.sh': 'echo "${DATABASE:-test}" >> "$SEEN"',
    shop: { tasks: [task('a', { verify: ['sh test.sh', 'DATABASE=$DATABASE sh test.sh'] })] },
  }).write({ '.env': 'DATABASE=dev\n' });
  const { code } = await repo
    .withEnv({ SEEN: `${log.path}/seen` })
    .tenuto('plan', 'run', '--yes', '--mode', 'autonomous');
  expect([code, log.read('seen')]).toEqual([0, expect.stringMatching(/^(test\ndev\n)+$/)]);
});
