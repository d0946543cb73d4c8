import { fails, run } from './run';

const FLOW = `Workflow:
build -> has-changelog -> ship

---

Definitions:
has-changelog: guard
check: CHANGELOG.md names this release
error: Write the changelog first
`;

test('a read-only agent verifies the check, and sees nothing else', async () => {
  const { path, agents } = await run(FLOW);
  expect(path).toBe('build has-changelog ship');
  expect(agents[1]).toMatchObject({
    agent: { readOnly: true },
    step: { verdict: true },
    prompt:
      'Verify the following. It passes only if you find that it holds.\n\nCHANGELOG.md names this release',
  });
});

test('a guard that does not hold fails with its own error', async () => {
  expect(await run(FLOW, { mocks: { 'has-changelog': fails() } })).toMatchObject({
    path: 'build has-changelog:failed',
    error: { step: 'has-changelog', message: 'Write the changelog first' },
  });
});
