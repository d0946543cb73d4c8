import { Spending } from '../../activities/programs/spending';
import { NO_USAGE } from '../../protocol/usage';

const TOKENS = { input: 100, cacheRead: 0, cacheWrite: 0, output: 10 };

test.each([
  ['its log is whole, and one reply made several calls', false, 2],
  ['its log was deleted, and showed only the last of three replies', true, 4],
])('what a program has spent when %s', (_, hasLostLog, costUsd) => {
  const spending = new Spending(() => ({ ...NO_USAGE, inputTokens: 100, costUsd: 1 }));
  spending.replyBegan();
  spending.request(TOKENS);
  spending.hasLostLog = hasLostLog;
  for (let replies = 0; replies < 3; replies++) spending.replyBegan();
  spending.request(TOKENS);
  expect(spending.usage(true).costUsd).toBe(costUsd);
});
