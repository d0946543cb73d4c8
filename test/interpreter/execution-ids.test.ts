import fc from 'fast-check';
import { calls, fails, run } from './run';

test("an id is a step's place, its item and its pass", async () => {
  const flow = '@try -> each([1, 2], as=n) => [ a ] -> test (if failed)~> @try';
  const { steps } = await run(flow, { mocks: { test: calls(fails(), 'ok') } });
  expect(steps.map(({ id }) => id)).toEqual(['2.0/4', '2.1/4', '5', '2~2.0/4', '2~2.1/4', '5~2']);
});

test('ids are unique, and neither they nor their order depend on which step ends first', async () => {
  const flow = `
    @outer -> each([1, 2], as=n) => [
      [a || [b -> @call:inner]] -> each([1, 2], as=m, limit=1) => [ @call:inner || Bash(retry=1):"x" ]
    ] -> (any failed)~> [ @review (if rejected)~> @outer ]`;

  async function idsWith(delays: number[]) {
    let started = 0;
    const later = async (passed: boolean) => {
      for (let left = delays[started++ % delays.length]; left > 0; left--) await Promise.resolve();
      return { passed, output: '' };
    };
    const { steps, timeline } = await run(flow, {
      flows: { inner: 'c || d' },
      mocks: { '@review': calls(fails(), '') },
      effects: { agent: () => later(true), command: () => later(false) },
    });
    expect(timeline.match(/\+/g)).toHaveLength(steps.length);
    return steps.map(({ id }) => id);
  }

  const ids = await idsWith([0]);
  expect(new Set(ids).size).toBe(50);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(200), { minLength: 2 }), async (delays) => {
      expect(await idsWith(delays)).toEqual(ids);
    }),
    { seed: 1, numRuns: 20 },
  );
});
