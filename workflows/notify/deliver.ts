import type { Delivery } from '../../protocol/notices';
import { activity } from '../activity';

/** A workflow of its own, so that it can go on trying after the run has ended. */
export function deliverNotice(delivery: Delivery): Promise<void> {
  return activity('deliver', delivery, `${delivery.service}: ${delivery.notice.title}`);
}
