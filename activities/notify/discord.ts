import { post } from './post';
import type { Service } from './service';
import { textOf } from './text';

const LIMIT = 2000;
const SUPPRESS_EMBEDS = 4;

/** Discord has no plain text, but a backslash takes the meaning from any mark. */
const escape = (text: string): string => text.replace(/[\\*_~`|<>#[\]:@-]/g, '\\$&');

export const discord: Service = (settings, variables) => {
  if (!settings.discord) return undefined;
  const url = new URL(settings.discord);
  // Without this, a message that is not saved is reported as sent.
  url.searchParams.set('wait', 'true');
  return (notice) =>
    post(variables, url, {
      content: textOf(notice, LIMIT, escape),
      allowed_mentions: { parse: [] },
      flags: SUPPRESS_EMBEDS,
    });
};
