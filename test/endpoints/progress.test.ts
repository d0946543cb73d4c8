import { afterRound, type Round, verdictOn } from '../../activities/models/progress';
import type { Progress } from '../../protocol/step';

const ok = (call: unknown, result: unknown = ''): Round => [{ call: `${call}`, result: `${result}` }];
const FAILED: Round = [];

/** Plays up to `most` rounds. Says after how many the agent was stopped, and when it was warned. */
function play(
  most: number,
  roundAt: (count: number) => Round,
  secondsAt: (count: number) => number = () => 0.1,
) {
  let progress: Progress = {
    rounds: 0,
    repeated: 0,
    fruitless: 0,
    waitedMs: 0,
    compactions: 0,
    seen: '',
    at: 0,
  };
  const warned: number[] = [];
  for (let count = 1; count <= most; count++) {
    const next = afterRound(progress, roundAt(count), secondsAt(count) * 1000);
    const { error, warning } = verdictOn(progress, next);
    if (error) return { stopped: count, warned };
    if (warning) warned.push(count);
    progress = next;
  }
  expect(JSON.stringify(progress).length).toBeLessThan(450);
  return { warned };
}

describe('an agent is warned, and then stopped, if it', () => {
  test.each<[string, (count: number) => Round, number, number?]>([
    ['repeats a call', () => ok('ls'), 51],
    ['goes round 30 calls', (count) => ok(count % 30), 80],
    ['picks among a few calls', (count) => ok((count * count) % 7), 57],
    ['only makes calls that fail', () => FAILED, 50],
    ['fails, and repeats a call, by turns', (count) => (count % 2 ? ok('ls') : FAILED), 51],
    ['repeats a call whose result always differs', (count) => ok('date', count), 501],
    ['repeats a slow call for ten hours', (count) => ok('npm test', count), 601, 60],
    ['never runs out of new calls', (count) => ok(count), 10_000],
  ])('%s', (_, roundAt, stopped, seconds = 0.1) => {
    const outcome = play(10_000, roundAt, () => seconds);
    expect(outcome.stopped).toBe(stopped);
    expect(outcome.warned).not.toEqual([]);
  });
});

describe('an agent is left alone if it', () => {
  test('edits, and runs the same failing test, for thousands of turns', () => {
    expect(play(3000, (count) => (count % 2 ? ok(`edit ${count}`) : FAILED))).toEqual({ warned: [] });
  });

  test.each<[string, (count: number) => Round, (count: number) => number]>([
    ['polls for nine hours', () => ok('sleep 10; status', 'pending'), () => 10],
    ['polls with a command that fails', () => FAILED, () => 10],
    ['sleeps and checks in separate calls', (count) => ok(count % 2), (count) => (count % 2) * 20],
  ])('%s', (_, roundAt, secondsAt) => expect(play(3240, roundAt, secondsAt).stopped).toBeUndefined());

  test('takes hundreds of items from a queue with one command', () => {
    expect(play(400, (count) => ok('next', count)).stopped).toBeUndefined();
  });

  test('polls on a machine that sleeps for a weekend', () => {
    const secondsAt = (count: number) => (count === 5 ? 60 * 3600 : 30);
    expect(play(20, () => ok('status'), secondsAt)).toEqual({ warned: [] });
  });
});
