import { basename, join } from 'node:path';
import { HTTPException } from 'hono/http-exception';
import type { StartOptions, Tenuto } from '../../index';
import { digest } from '../../storage/digest';
import { Lock } from '../../storage/lock';

/** Starts a run unless one has had this id, and says whether it did. The lock gives only one request a yes. */
export function startOnce(
  tenuto: Tenuto,
  id: string,
  file: string,
  params: StartOptions['params'],
): Promise<boolean> {
  const { homePath, project } = tenuto.workspace;
  return Lock.during(join(homePath, 'locks', `start-${digest(id, 2)}`), async () => {
    // The flow is not read for a retry, since it may have been edited or removed.
    const earlier = await tenuto.attach(id, { once: true });
    if (!earlier) return tenuto.start(file, { id, params, once: true }).then(() => true);
    const [summary, flow] = await Promise.all([earlier.summary(), earlier.plan()]);
    if (summary.project === project && basename(flow?.file ?? '') === basename(file)) return false;
    throw new HTTPException(409, { message: `${id} is already the id of a run of another flow` });
  });
}
