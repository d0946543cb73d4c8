import { UsageError } from '../errors';
import type { Variables } from '../variables';
import { NOTIFY_SETTINGS, type NotifySettings } from './schema';
import { givenByVariables } from './setting';

export function readNotifySettings(fromFiles: NotifySettings, variables: Variables): NotifySettings {
  const settings = readPartialNotifySettings(fromFiles, variables);
  if ((settings.telegramToken === undefined) !== (settings.telegramChat === undefined)) {
    throw new UsageError('Telegram needs both TENUTO_NOTIFY_TELEGRAM_TOKEN and TENUTO_NOTIFY_TELEGRAM_CHAT');
  }
  return settings;
}

/** Variables win over the files. They are read apart, so that they work even when a file is broken. */
export function readPartialNotifySettings(fromFiles: NotifySettings, variables: Variables): NotifySettings {
  const settings = { ...fromFiles };
  for (const { key, variable, text, type } of givenByVariables(NOTIFY_SETTINGS, variables)) {
    const { data, error } = type.safeParse(text.trim());
    if (error) throw new UsageError(`${variable} is not valid: ${error.issues[0]?.message}`);
    Object.assign(settings, { [key]: data });
  }
  return settings;
}
