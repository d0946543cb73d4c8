import { useWorld } from '../support/world';
import { type Call, grep, ok, read, resultsOf, write } from './calls';

const world = useWorld();

/** What the agent was told, and the activities that it took. */
async function outcomeOf(files: Record<string, string>, calls: Call[]) {
  const project = world.project({ notes: 'old', ...files });
  const results = await resultsOf(world, project, calls);
  const run = await project.client().find('last');
  const [{ spool }] = (await run.status()).steps;
  const events = await project.history(`${run.id}/${spool}`);
  const activities = events.flatMap(
    (event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? [],
  );
  return { results, activities };
}

test('the reads that a reply begins with share its activity, and a read after a write sees that write', async () => {
  const { results, activities } = await outcomeOf({}, [
    read('notes'),
    grep('old'),
    write('notes', 'new'),
    read('notes'),
  ]);
  expect(results).toMatchObject([
    ok('1\told\n'),
    ok(expect.stringContaining('notes')),
    { isError: false },
    ok('1\tnew\n'),
  ]);
  expect(activities).toEqual(['takeTurn', 'callTool', 'callTool', 'takeTurn']);
});

test('a read that has a hook is an activity of its own', async () => {
  const hooks = { PreToolUse: [{ matcher: 'Read', hooks: [{ type: 'command', command: 'true' }] }] };
  const { results, activities } = await outcomeOf({ '.claude/settings.json': JSON.stringify({ hooks }) }, [
    read('notes'),
  ]);
  expect(results).toMatchObject([ok('1\told\n')]);
  expect(activities).toEqual(['takeTurn', 'callTool', 'takeTurn']);
});
