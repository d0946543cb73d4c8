import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { csvOf } from '../../features/cost/csv';
import { rangeOf } from '../../features/cost/range';
import { groupBy, NOTHING } from '../../features/cost/rows';
import { REPOSITORY } from '../support/world';

const row = (day: string, flow: string, costUsd: number) => ({ ...NOTHING, day, flow, costUsd });

test('rows are summed exactly, and ordered by day and then by cost', () => {
  const rows = [row('2026-03-02', 'a', 0.1), row('2026-03-01', 'a', 0.2), row('2026-03-02', 'b', 5)];
  expect(groupBy(rows, ['flow'])).toEqual([
    { ...NOTHING, flow: 'b', costUsd: 5 },
    { ...NOTHING, flow: 'a', costUsd: 0.3 },
  ]);
  expect(groupBy(rows, ['day', 'flow'])).toEqual([rows[1], rows[2], rows[0]]);
});

test('no cell of the CSV is a formula, and figures stay numbers', () => {
  const flows = ['=1+1', '@SUM(A1)', '-2', '+3', 'a,"b"\nc', 'a;=1'];
  const rows = flows.map((flow, index) => row('', flow, index === 0 ? -1e-7 : 1234.5));
  expect(csvOf({ by: ['flow'], rows })).toBe(
    [
      'flow,inputTokens,outputTokens,costUsd,guessedUsd',
      "'=1+1,0,0,-0.0000001,0",
      ...["'@SUM(A1)", "'-2", "'+3", '"a,""b""\nc"', '"a;=1"'].map((cell) => `${cell},0,0,1234.5,0`),
      '',
    ].join('\n'),
  );
});

test('a range counts both of its ends', () => {
  expect(rangeOf({ until: '2028-03-01', days: 3 })).toEqual({ since: '2028-02-28', until: '2028-03-01' });
  expect(rangeOf({ until: '2026-01-30' }).since).toBe('2026-01-01');
});

test.each([
  [{ since: '2026-02-30' }, 'is not a day'],
  [{ until: 'soon' }, 'is not a day'],
  [{ since: '2026-03-02', until: '2026-03-01' }, 'is after the last'],
  [{ since: '2026-03-02', days: 2 }, 'not both'],
  [{ days: 1e9 }, 'must be from 1'],
])('%j is refused', (range, reason) => expect(() => rangeOf(range)).toThrow(reason));

test('a day is the local one, also when the clocks skip its midnight', () => {
  const script = `
    const { dayOf, startOf } = require(process.argv[1]);
    const hours = (startOf('2026-09-06', 1) - startOf('2026-09-06')) / 3_600_000;
    console.log(dayOf(Date.parse('2026-09-06T03:59Z')), dayOf(startOf('2026-09-06')), hours);`;
  const args = ['-e', script, join(REPOSITORY, 'dist/protocol/days.js')];
  const output = execFileSync(process.execPath, args, { env: { TZ: 'America/Santiago' } });
  expect(output.toString()).toBe('2026-09-05 2026-09-06 23\n');
});
