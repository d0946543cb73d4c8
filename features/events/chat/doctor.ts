import type { Finding } from '../../../client/local/doctor';
import { readNotifySettings } from '../../../project/settings/notify';
import type { Workspace } from '../../../project/workspace';
import { SERVICE_NAMES } from './bot';
import { botName, type ServiceName, SERVICES, type Setup, setupOf } from './setup';
import { BotStore } from './store';

/** A finding for each service that is set up, wholly or in part. It sends no request. */
export function checkChats({ settings, variables, homePath }: Workspace): Finding[] {
  try {
    const notify = readNotifySettings(settings.notify, variables);
    return SERVICES.flatMap(
      (service) => findingFor(service, setupOf(service, notify, variables), homePath) ?? [],
    );
  } catch (error) {
    return [{ name: 'notifications', status: 'error', detail: (error as Error).message }];
  }
}

function findingFor(
  name: ServiceName,
  { connection, users, missing, isBegun }: Setup,
  home: string,
): Finding | undefined {
  if (!isBegun) return undefined;
  if (!connection || missing.length > 0) {
    const advice = connection && users.length === 0 ? '. `tenuto chat id` shows your id' : '';
    return {
      name,
      status: 'warning',
      detail: `nobody can answer there until you set ${missing.join(', ')}${advice}`,
    };
  }
  const problem = new BotStore(home, botName(connection)).problem();
  if (problem)
    return {
      name,
      status: 'warning',
      detail: `the last attempt to listen to ${SERVICE_NAMES[name]} failed: ${problem}`,
    };
  return { name, status: 'ok', detail: `answers are taken from ${users.join(', ')}` };
}
