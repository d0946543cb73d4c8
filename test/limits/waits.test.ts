import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Verdicts } from '../../activities/sandbox/verdicts';

const HOUR = 3_600_000;
const host = (host: string) => ({ kind: 'network', host }) as const;

test('after one wait in vain nothing waits, until a person answers again', async () => {
  const folder = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'waits-'));
  const [verdicts, mark] = [new Verdicts(join(folder, 'verdicts')), join(folder, 'mark')];
  await verdicts.waitFor(host('a.example'), 1, mark);
  await verdicts.waitFor(host('b.example'), HOUR, mark);

  await verdicts.write(host('a.example'), 'no');
  const next = host('c.example');
  const answer = verdicts.waitFor(next, HOUR, mark).then(() => verdicts.read(next));
  await verdicts.write(next, 'for this run');
  expect(await answer).toBe('for this run');
});
