import { ApplicationFailure, Context } from '@temporalio/activity';
import type { Delivery } from '../../protocol/notices';
import { ActivityContext } from '../context';
import type { WorkerWithFeatures } from '../features';
import { logUndelivered } from './log';
import { DeliveryError } from './service';
import { servicesFor } from './services';

const LONGEST_PAUSE_MS = 15 * 60_000;
/** About a day. It counts attempts, so that a laptop which slept has not used them up. */
const ATTEMPTS = 100;

/** One attempt at one service. */
export async function deliver(
  worker: WorkerWithFeatures,
  { notice, service, environment, subject }: Delivery,
): Promise<void> {
  const { run, project, event } = notice;
  const activity = new ActivityContext(worker, {
    run,
    project,
    cwd: project,
    environment,
    secrets: [],
    spool: '',
  });
  try {
    const send = servicesFor(worker, event, activity).get(service);
    if (!send) throw new DeliveryError('it is not set up here', { passing: false });
    await send(notice, subject);
  } catch (error) {
    const { message, outlook } =
      error instanceof DeliveryError
        ? error
        : new DeliveryError('a fault', { passing: false, detail: String(error) });
    const { attempt } = Context.current().info;
    const problem = `${service}: ${message}`;
    if (outlook.passing && attempt < ATTEMPTS) {
      const pauseMs = Math.max(outlook.waitMs ?? 0, 1000 * 2 ** (attempt - 1));
      throw ApplicationFailure.create({
        message: problem,
        nextRetryDelay: Math.min(pauseMs, LONGEST_PAUSE_MS),
      });
    }
    await logUndelivered(worker.home, notice, outlook.detail ? `${problem}: ${outlook.detail}` : problem);
    await worker.home.environments.remove(environment);
    throw ApplicationFailure.nonRetryable(problem);
  }
  await worker.home.environments.remove(environment);
}
