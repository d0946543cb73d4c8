import type { NotifySettings } from '../../project/settings/schema';
import type { Variables } from '../../project/variables';
import type { Notice, Subject } from '../../protocol/notices';
import type { ActivityContext } from '../context';

export type Send = (notice: Notice, subject?: Subject) => Promise<void>;

/** Gives the way to send, if this service is set up. */
export type Service = (
  settings: NotifySettings,
  variables: Variables,
  activity: ActivityContext,
) => Send | undefined;

/** Its message goes to history, so it names no address. `detail` goes only to the log. */
export class DeliveryError extends Error {
  constructor(
    message: string,
    readonly outlook: { passing: boolean; waitMs?: number; detail?: string },
  ) {
    super(message);
  }
}
