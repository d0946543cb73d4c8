import { cronInWords } from '../../display/cron';
import { cronOf } from '../../project/schedules/cron-spec';

test.each([
  ['0 8 * * mon-fri', 'at 08:00 on weekdays'],
  ['@daily', 'at 00:00 every day'],
  ['@hourly', 'every hour'],
  ['@yearly', 'at 00:00 on the 1st of January'],
  ['* * * * *', 'every minute'],
  ['*/15 9-17 * * 1-5', 'every 15 minutes from 09:00 to 17:45 on weekdays'],
  ['*/25 * * * *', 'every hour at :00, :25 and :50'],
  ['30 */2 * * *', 'every 2 hours at :30'],
  ['0 */5 * * *', 'at 00:00, 05:00, 10:00, 15:00 and 20:00 every day'],
  ['30 9-17 * * *', 'every hour from 09:30 to 17:30'],
  ['0 8,20 * jun-aug fri-sun', 'at 08:00 and 20:00 on Sundays, Fridays and Saturdays in June to August'],
  ['0 0 $ * *', 'at 00:00 on the last day of each month'],
  ['0 0 1-3,22 * mon', 'at 00:00 on the 1st to 3rd and 22nd of each month, and also on Mondays'],
  ['0 0 */20 * mon', 'at 00:00 on the 1st and 21st of each month, but only on Mondays'],
  ['0 0 13 * 0-6', 'at 00:00 every day'],
])('%s runs %s', (line, words) => {
  expect(cronInWords(cronOf(line))).toBe(words);
});
