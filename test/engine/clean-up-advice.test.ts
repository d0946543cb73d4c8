import { compile } from '../../dsl';
import { useWorld } from '../support/world';

const world = useWorld();

/** The example under the error, with commands for its two steps. */
function advised(wrong: string, first: string): string {
  const { notes = [] } = compile({ file: 'a.flow', text: wrong }).diagnostics[0];
  const example = notes.filter((line) => line.startsWith('  ')).join('\n');
  return example.replace('first', `Bash:"${first}"`).replace('second', 'Bash:"touch done"');
}

test.each([
  ['true', 'completed', true],
  ['echo broken >&2; false', 'failed', false],
])('what replaces @finally cleans up after `%s`, and the run has %s', async (first, status, isDone) => {
  const folder = world.folder({ lock: '' });
  const run = await folder.run(advised('Bash:"a" -> @finally -> Bash:"b"', first));
  expect([run.status, folder.has('lock'), folder.has('done')]).toEqual([status, false, isDone]);
  if (!isDone) expect(run.error?.message).toContain('broken');
});

test.each([
  ['true', 'completed', false],
  ['false', 'failed', true],
])('what replaces @catch runs only after a failure: `%s`', async (first, status, isUndone) => {
  const folder = world.folder({ undo: 'touch undone' });
  await folder.spawn('chmod', ['+x', 'undo']).ended;
  const run = await folder.run(advised('Bash:"a" -> @catch -> Bash:"b"', first));
  expect([run.status, folder.has('undone')]).toEqual([status, isUndone]);
});
