// Services report an empty account as a rate limit or as a bad request, and agent programs pass on only their words.

const NO_CREDIT = new RegExp(
  [
    'credit.balance',
    'insufficient.(quota|balance|credits)',
    'no credits remaining',
    'credits are depleted',
    'used all available credits',
    'quota exceeded\\. check your plan',
    'limit: 0\\b',
  ].join('|'),
  'i',
);

const SPEND_LIMIT = /spend(ing)?.(limit|cap)|reached your [\w ]*API usage limits|budget has been exceeded/i;

/** Whether no wait ends this failure. A spend limit is waited out only if the service says for how long. */
export function isOutOfMoney(message: string, statesWait: boolean): boolean {
  return NO_CREDIT.test(message) || (!statesWait && SPEND_LIMIT.test(message));
}
