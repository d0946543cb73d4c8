import { post } from './post';
import type { Service } from './service';
import { asEntities, textOf } from './text';

const LIMIT = 4000;

/** Mentions and links are written between `<` and `>`, and count even with `mrkdwn` off. */
export const slack: Service = ({ slack: url }, variables) => {
  if (!url) return undefined;
  return (notice) =>
    post(variables, url, {
      text: textOf(notice, LIMIT, asEntities),
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
    });
};
