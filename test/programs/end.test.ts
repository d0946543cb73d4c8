import { endSoFar } from '../../activities/programs/end';
import { Transcript } from '../../activities/programs/transcript';

test('a program that is past its share may finish its reply, but not go on', () => {
  const transcript = new Transcript('opus', { prices: {} } as never, (text) => text);
  const launch = { program: {}, remainingUsd: 0.5, reserveUsd: 1 } as never;
  const request = () =>
    transcript.spending.request({ input: 1, cacheRead: 0, cacheWrite: 0, output: 1 }, { costUsd: 1 });
  transcript.toolStarted('1', 'shell');
  request();
  transcript.toolEnded('1');
  transcript.said('Done.');
  request();
  expect(endSoFar(transcript, launch, false)).toBeUndefined();

  transcript.toolStarted('2', 'shell');
  expect(endSoFar(transcript, launch, false)).toEqual({ how: 'stopped' });
});
