import type { Result } from '../../interpreter';
import { fails, run } from './run';

async function inWorktree(flow: string, merge: Partial<Result> = {}, mocks = {}) {
  let merged = false;
  const worktree = async (_execution: unknown, body: () => Promise<boolean>) => {
    merged = await body();
    return { passed: true, output: '', ...merge };
  };
  return { ...(await run(flow, { mocks, effects: { worktree } })), merged };
}

test('a body that passes is merged, and its captures last', async () => {
  expect(await inWorktree('worktree() => [ edit:"Go":x ]:y', {}, { x: 'X' })).toMatchObject({
    merged: true,
    vars: { x: 'X', y: 'X' },
  });
});

test('a body that fails is not', async () => {
  expect(await inWorktree('worktree() => [ edit ] -> next', {}, { edit: fails() })).toMatchObject({
    merged: false,
    error: { step: 'edit', message: 'red' },
  });
});

test('nor is one that @stop cuts short', async () => {
  expect(await inWorktree('worktree() => [ edit -> @stop ]')).toMatchObject({
    merged: false,
    status: 'completed',
  });
});

test('a failed merge is a failure that an arm can handle, unless it is fatal', async () => {
  const flow = 'worktree() => [ edit ] (if failed)~> resolve';
  const conflict = { passed: false, error: 'conflict in a.ts' };
  expect((await inWorktree(flow, conflict)).path).toBe('edit resolve');
  expect((await inWorktree(flow, { ...conflict, fatal: true })).error).toEqual({
    step: 'worktree',
    message: 'conflict in a.ts',
  });
});

test('a worktree that cannot be made fails, also inside an arm that handles a failure', async () => {
  const worktree = async () => ({ passed: false, output: '', error: 'not a repository' });
  const flow = 'test (if failed)~> worktree() => [ fix ]';
  expect((await run(flow, { mocks: { test: fails() }, effects: { worktree } })).error).toEqual({
    step: 'worktree',
    message: 'not a repository',
  });
});
