import type { GitHubFilter } from '../../../dsl/triggers/trigger';
import { hasBodySignature } from '../signatures';
import type { Source, SourceSite } from '../source';
import { GitHub } from './client';
import { begin, type Cursor, cursorShape, poll } from './trigger/poll';
import { eventsIn } from './trigger/webhook';

/** `@on(github=…)`. It always polls. A webhook only brings an event sooner. */
export const github: Source<GitHubFilter, Cursor> = {
  polling: {
    cursor: cursorShape,
    async begin(site, earlier) {
      const cursor = await begin(site, await open(site));
      // With only its filters changed, it must not pass over what has happened since its last poll.
      return earlier?.on.event === site.on.event && earlier.on.repo === site.on.repo
        ? earlier.cursor
        : cursor;
    },
    poll: async (site, cursor) => poll(site, await open(site), cursor),
  },
  receiving: {
    isSigned: hasBodySignature,
    eventsIn: async (site, delivery) => eventsIn(site, await open(site), delivery),
  },
};

function open({ on, variables, cwd, signal }: SourceSite<GitHubFilter>): Promise<GitHub> {
  return GitHub.open({ variables, cwd, repository: on.repo, signal });
}
