import { createHmac } from 'node:crypto';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { EventFilter } from '../../../dsl/triggers/trigger';
import type { Source, SourceSite } from '../../../features/events/source';
import { Home } from '../../../storage/home';

export function siteFor<Filter extends EventFilter>(on: Filter): SourceSite<Filter> {
  const root = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'trigger-'));
  const project = join(root, 'project');
  mkdirSync(project);
  return {
    on,
    home: new Home(join(root, 'home')),
    project,
    cwd: project,
    variables: { PATH: join(process.env.TENUTO_TEST_ROOT!, 'bin'), HOME: root },
    since: 1,
    signal: new AbortController().signal,
  };
}

/** Gives a function that polls once, some time from now. The cursor goes through JSON, as it does in a worker. */
export async function watch<Filter extends EventFilter, Cursor>(
  { polling }: Source<Filter, Cursor>,
  site: SourceSite<Filter>,
) {
  let stored = JSON.stringify(await polling!.begin(site));
  return async (laterMs = 0) => {
    const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + laterMs);
    const polled = await polling!
      .poll(site, polling!.cursor.parse(JSON.parse(stored)))
      .finally(() => clock.mockRestore());
    stored = JSON.stringify(polled.cursor);
    return polled;
  };
}

/** The headers of Standard Webhooks. */
export function signed(key: string | Buffer, id: string, body: string, time = Math.floor(Date.now() / 1000)) {
  const signature = createHmac('sha256', key).update(`${id}.${time}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': String(time), 'webhook-signature': `v1,${signature}` };
}
