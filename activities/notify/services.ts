import { log } from '@temporalio/activity';
import { readNotifySettings } from '../../project/settings/notify';
import type { NotifySettings } from '../../project/settings/schema';
import type { Notice } from '../../protocol/notices';
import type { ActivityContext } from '../context';
import type { WorkerWithFeatures } from '../features';
import { desktop } from './desktop';
import { discord } from './discord';
import type { Send, Service } from './service';
import { slack } from './slack';
import { telegram } from './telegram';
import { webhook } from './webhook';

const SERVICES: Record<string, Service> = { webhook, slack, discord, telegram, desktop };

/** The services that are set up and want this event, by name. */
export function servicesFor(
  { features }: WorkerWithFeatures,
  event: Notice['event'],
  activity: ActivityContext,
): Map<string, Send> {
  const { variables } = activity;
  const chosen = readNotifySettings(fromFiles(activity), variables);
  const services = new Map<string, Send>();
  if (chosen.events && !chosen.events.includes(event)) return services;
  for (const [name, service] of [SERVICES, features.notifyServices].flatMap((table) =>
    Object.entries(table),
  )) {
    const send = service(chosen, variables, activity);
    if (send) services.set(name, send);
  }
  if (services.size > 1 && !chosen.desktop) services.delete('desktop');
  return services;
}

/** A `config.yaml` that is not valid may be the very failure to tell of, so the variables work without it. */
function fromFiles(activity: ActivityContext): NotifySettings {
  try {
    return activity.settings.notify;
  } catch (error) {
    log.warn('Notifying without config.yaml', { error });
    return {};
  }
}
