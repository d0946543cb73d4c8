import { oneLine } from '../../protocol/text';
import type { ActivityContext } from '../context';
import { tellRun } from '../sandbox/permissions';

const LOG_BYTES = 100_000;

/** Says something once, in `status` and at the top of the step's log. A call's own log would show it to the model. */
export async function tellUser(activity: ActivityContext, text: string): Promise<void> {
  const message = activity.mask(text);
  const log = activity.step.part(0);
  if (log.tail('stderr', LOG_BYTES).includes(message)) return;
  log.append('stderr', `${message}\n`);
  await tellRun(activity, { type: 'blocked', message: oneLine(message, 500) }).catch(() => undefined);
}
