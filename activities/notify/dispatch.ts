import { stripVTControlCharacters } from 'node:util';
import { type Delivery, type Notice, NOTIFY_WORKFLOW } from '../../protocol/notices';
import { cut, hiding } from '../../protocol/text';
import { digest } from '../../storage/digest';
import type { ActivityContext, WorkerContext } from '../context';
import { startOnce } from '../temporal';
import { logNotice, logUndelivered } from './log';
import { servicesFor } from './services';

/** Well under the size at which a payload goes to the blob store. */
const MESSAGE_CHARS = 10_000;

export type NoticeContent = Pick<Notice, 'event' | 'title' | 'message' | 'command'>;

/**
 * Logs the news, and hands it to a workflow for each service, so that the run waits for none of them.
 * News with the same `key` and the same spool is told once.
 */
export async function dispatch(
  worker: WorkerContext,
  activity: ActivityContext,
  key: string,
  news: NoticeContent,
): Promise<void> {
  const { run, project, spool } = activity.context;
  const id = digest(`${spool}/${key}`, 20);
  await activity.step.part(`notice-${id}`).once(async () => {
    const message = shown(news.message, activity);
    const notice: Notice = { id, ...news, message, time: new Date().toISOString(), run, project };
    for (const service of await namesOfServices(notice, activity)) {
      const workflowId = `${NOTIFY_WORKFLOW}/${run}/${id}/${service}`;
      const delivery: Delivery = { notice, service, environment: `notice-${id}-${service}` };
      // The run's own file of variables goes when the run ends.
      const owner = { run: workflowId, worker: worker.name, savedAt: Date.now() };
      await worker.home.environments.save(delivery.environment, { ...activity.environment, owner });
      await startOnce(worker, NOTIFY_WORKFLOW, workflowId, delivery);
    }
    await logNotice(worker.home, notice);
    return true;
  });
}

function shown(text: string, { mask, context }: ActivityContext): string {
  const hide = hiding(context.secrets);
  const plain = stripVTControlCharacters(hide(mask(text))).replace(/[^\P{Cc}\t\n]/gu, '');
  return cut(hide(mask(plain)).trim(), MESSAGE_CHARS).toWellFormed();
}

/** The settings may have been spoilt since the run started. */
async function namesOfServices(notice: Notice, activity: ActivityContext): Promise<string[]> {
  try {
    return [...servicesFor(notice.event, activity).keys()];
  } catch (error) {
    await logUndelivered(activity.home, notice, (error as Error).message);
    return [];
  }
}
