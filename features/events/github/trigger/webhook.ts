import { z } from 'zod';
import type { GitHubFilter } from '../../../../dsl/triggers/trigger';
import { UsageError } from '../../../../project/errors';
import type { Delivery, SourceEvent, SourceSite } from '../../source';
import type { GitHub } from '../client';
import { fullName } from '../repository';
import { admit } from './admit';
import { tips } from './lists';
import { payloadShape } from './payload';

const headShape = z.object({
  action: z.string().optional(),
  repository: z.object({ full_name: z.string() }).optional(),
});

export async function eventsIn(
  site: SourceSite<GitHubFilter>,
  github: GitHub,
  delivery: Delivery,
): Promise<SourceEvent[]> {
  const { action, repository } = read(headShape, delivery);
  if (`${String(delivery.headers['x-github-event'])}.${action}` !== site.on.event) return [];
  // An organization's webhook tells of all its repositories.
  if (repository?.full_name.toLowerCase() !== fullName(github.repository).toLowerCase()) return [];

  const payload = read(payloadShape, delivery);
  const { sender, comment, review, check_run: check, issue, pull_request: pull } = payload;
  const at =
    check?.completed_at ?? comment?.created_at ?? review?.submitted_at ?? (issue ?? pull)?.updated_at;
  if (!at || !sender) throw new UsageError(`the body is not that of GitHub's event ${site.on.event}`);
  if (check) {
    // The payload does not say whether the commit is a fork's.
    const pulls = await tips(github);
    if (!pulls.has(check.head_sha)) return [];
    payload.pull_request = pulls.get(check.head_sha);
  }
  const event = await admit(site, github, payload, { way: 'webhook', key: at, at });
  return event ? [event] : [];
}

/** GitHub sends JSON, or by default a form with the JSON in `payload`. */
function read<T>(shape: z.ZodType<T>, { body }: Delivery): T {
  const text = body.toString();
  try {
    return shape.parse(
      JSON.parse(text.startsWith('payload=') ? (new URLSearchParams(text).get('payload') ?? '') : text),
    );
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : 'it is not JSON';
    throw new UsageError(`the body is not that of a GitHub event: ${cause}`);
  }
}
