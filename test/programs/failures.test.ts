import { classifyFailure, limitResetTime } from '../../activities/programs/failures';

test.each([
  ['Not logged in · Please run /login', undefined, 'fatal'],
  ['No auth type is selected. Please configure an auth type', undefined, 'fatal'],
  ['Please set an Auth method in your settings.json', undefined, 'fatal'],
  ['Quota exceeded. Check your plan and billing details.', undefined, 'fatal'],
  ['Credit balance is too low', 400, 'fatal'],
  ['insufficient_quota', 429, 'fatal'],
  ['You have no credits remaining.', 429, 'fatal'],
  ['You have reached your API usage limits: your organization has crossed its threshold', 429, 'fatal'],
  ['Your project has exceeded its monthly spending cap.', 429, 'fatal'],
  ['You hit your spend limit. Try again in 2 hours.', undefined, 'limited'],
  ['You exceeded your current quota, please check your plan and billing details.', 429, 'limited'],
  ['Quota exhausted. Please retry after the reset time, or switch to another API key', undefined, 'limited'],
  ['exceeded retry limit, last status: 429 Too Many Requests', undefined, 'limited'],
  ['[API Error: 503 Busy]', undefined, 'temporary'],
  ['API Error: Overloaded', 529, 'temporary'],
  ['stream disconnected before completion', undefined, 'temporary'],
  ['No conversation found with session ID: 1', undefined, 'lost'],
  ['thread/resume failed: no rollout found for thread id 1', undefined, 'lost'],
  ['Error resuming session: Invalid session identifier "1".', undefined, 'lost'],
  ['No saved session found with ID 1.', undefined, 'lost'],
  ['Error: Session not found', undefined, 'lost'],
  ['tools.0.name: "quota" is taken', 400, 'invalid'],
  ['Context is too large to send safely', undefined, 'invalid'],
])('%s (%s) is %s', (message, status, kind) => {
  expect(classifyFailure({ message, status })).toBe(kind);
});

const now = new Date(2030, 4, 6, 10, 0);
const after = (seconds: number) => now.getTime() + seconds * 1000;

test.each([
  ['Please try again in 1.5s.', after(1.5)],
  ['Please retry in 250ms', after(0.25)],
  ['Your quota will reset after 2h3m4s.', after(7384)],
  ['Try again in 1 day 2 hours 5 minutes.', after(93_900)],
  ['or try again at 3:04 PM.', new Date(2030, 4, 6, 15, 5).getTime()],
  ['Try again at Jun 2nd, 2030 9:28 AM.', new Date(2030, 5, 2, 9, 29).getTime()],
  ['The quota will reset at 07-27 09:25:00 UTC.', Date.UTC(2030, 6, 27, 9, 25)],
  ['Try again at 9:00 AM.', undefined],
  ['Try again later.', undefined],
])('the time in "%s"', (message, time) => {
  expect(limitResetTime({ message }, now)).toBe(time);
});
