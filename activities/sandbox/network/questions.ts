import { log } from '@temporalio/activity';
import type { Spool } from '../../../storage/spool';
import type { ActivityContext } from '../../context';
import { tellRun, verdictsOf } from '../permissions';
import { readEvents } from './events';
import { networkLog } from './rules';

const POLL_MS = 200;

/** Passes the hosts that a job's proxy asks about on to the run, while `running` lasts. Each attempt does so anew. */
export async function askingAboutHosts<T>(
  activity: ActivityContext,
  spool: Spool,
  running: Promise<T>,
): Promise<T> {
  const told = new Set<string>();
  const passOn = (): void => {
    for (const event of readEvents(networkLog(spool))) {
      if (event.type !== 'asked' || told.has(event.host)) continue;
      const permission = { kind: 'network', host: event.host } as const;
      told.add(event.host);
      if (verdictsOf(activity).read(permission)) continue;
      tellRun(activity, { type: 'request', permission }).catch((error: unknown) => {
        told.delete(event.host);
        log.warn('A question about a host did not reach its run', { error });
      });
    }
  };
  const timer = setInterval(passOn, POLL_MS);
  try {
    const result = await running;
    // An agent may try again, so it is worth asking even if the command has given up.
    passOn();
    return result;
  } finally {
    clearInterval(timer);
  }
}
