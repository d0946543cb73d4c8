import { oneLine } from '../../protocol/text';
import { digest } from '../../storage/digest';
import { type ActivityContext, detachSignal } from '../context';
import { tellRun, verdictsOf } from '../sandbox/permissions';
import type { Call } from './calls';

const SHOWN_LENGTH = 4000;

/** Asks a person about a call, and returns why it may not be made. An answer holds for the same call throughout the run. */
export async function askPerson(
  activity: ActivityContext,
  { tool, input }: Call,
  by: string,
): Promise<string | undefined> {
  const whole = tool === 'Bash' ? String(input.command) : JSON.stringify(input, undefined, 2);
  const cut = whole.length > SHOWN_LENGTH ? `\n… and ${whole.length - SHOWN_LENGTH} more characters` : '';
  const permission = {
    kind: 'tool',
    id: digest(JSON.stringify([activity.context.cwd, tool, whole]), 12),
    call: `${tool}:\n\n${activity.mask(whole).slice(0, SHOWN_LENGTH)}${cut}`,
    by: oneLine(activity.mask(by), 500),
  } as const;
  const verdicts = verdictsOf(activity);
  if (!verdicts.read(permission)) await tellRun(activity, { type: 'request', permission });
  const waitMs = activity.settings.hostWaitSeconds * 1000;
  await verdicts.waitFor(permission, waitMs, activity.step.file('unanswered-call'), detachSignal());
  const verdict = verdicts.read(permission);
  if (verdict === 'no') return `A person refused this call. It needs their leave, because of ${by}.`;
  return verdict ? undefined : `This call needs a person's leave, because of ${by}. Nobody has answered yet.`;
}
