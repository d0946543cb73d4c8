import { useWorld } from '../support/world';

const world = useWorld();

test.each(['do', 'create', 'plan-run'])("a user's flow called %s runs like any other", async (name) => {
  const folder = world.folder({
    [`workflows/${name}.flow`]: 'Bash:"echo first" -> Bash:"test -f mended && echo second"',
  });

  const failed = await folder.tenuto('run', `workflows/${name}.flow`);
  const { id, status } = await folder.json('status', 'last');
  expect([failed.code, status]).toEqual([1, 'failed']);
  expect(id).toMatch(new RegExp(`^${name}-`));
  expect(failed.stderr).toMatch(/✓ Bash {2}echo first.*\n[^]*✗ Bash {2}test -f mended/);
  expect(failed.stderr).toContain(`Go on:    tenuto resume ${id}`);
  expect(await folder.json('ls')).toContainEqual(expect.objectContaining({ id }));

  const resumed = await folder.write({ mended: '' }).tenuto('resume', 'last');
  expect(resumed).toMatchObject({ code: 0, stdout: 'second\n' });
});
