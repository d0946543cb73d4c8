import { stripVTControlCharacters } from 'node:util';
import { type Delivery, type Notice, NOTIFY_WORKFLOW, type Subject } from '../../protocol/notices';
import type { Question } from '../../protocol/run';
import { cut, hiding, oneLine } from '../../protocol/text';
import { digest } from '../../storage/digest';
import type { ActivityContext } from '../context';
import type { WorkerWithFeatures } from '../features';
import { hidingSecrets } from '../published-secrets';
import { startOnce } from '../temporal';
import { logNotice, logUndelivered } from './log';
import { servicesFor } from './services';

/** Well under the size at which a payload goes to the blob store. */
const MESSAGE_CHARS = 10_000;
/** No service has room for more buttons, or for more on one. */
const BUTTONS = { count: 40, chars: 60 };

export type NoticeContent = Pick<Notice, 'event' | 'title' | 'message' | 'command'>;

/**
 * Logs the news, and hands it to a workflow for each service, so that the run waits for none of them.
 * News with the same `key` and the same spool is told once.
 */
export async function dispatch(
  worker: WorkerWithFeatures,
  activity: ActivityContext,
  key: string,
  news: NoticeContent,
  question?: Question,
): Promise<void> {
  const { run, project, cwd, spool } = activity.context;
  const id = digest(`${spool}/${key}`, 20);
  await activity.step.part(`notice-${id}`).once(async () => {
    const message = shown(news.message, activity);
    const notice: Notice = { id, ...news, message, time: new Date().toISOString(), run, project };
    for (const service of await namesOfServices(worker, notice, activity)) {
      const workflowId = `${NOTIFY_WORKFLOW}/${run}/${id}/${service}`;
      const hide = hidingSecrets(activity.environment);
      const delivery: Delivery = {
        notice: { ...notice, message: hide(message) },
        service,
        environment: `notice-${id}-${service}`,
        subject: { spool, cwd, question: question && askedIn(question, activity, hide) },
      };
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

function askedIn(
  question: Question,
  activity: ActivityContext,
  hide: (text: string) => string,
): Subject['question'] {
  const { id, askedAt, kind, canRetry, secret, choices, default: preset } = question;
  if (secret) return { id, askedAt, kind, canRetry, secret };
  const label = (text: string): string => oneLine(hide(shown(text, activity)), BUTTONS.chars);
  const labels = { choices: choices?.slice(0, BUTTONS.count).map(label), default: preset && label(preset) };
  return { id, askedAt, kind, canRetry, ...labels };
}

/** The settings may have been spoilt since the run started. */
async function namesOfServices(
  worker: WorkerWithFeatures,
  notice: Notice,
  activity: ActivityContext,
): Promise<string[]> {
  try {
    return [...servicesFor(worker, notice.event, activity).keys()];
  } catch (error) {
    await logUndelivered(activity.home, notice, (error as Error).message);
    return [];
  }
}
