import { CalendarClock } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ScheduleSummary, TriggerSummary } from '../../../../index';
import type { Overview } from '../../../shapes';
import { useApi } from '../../data/api';
import { Empty, Loading, Page, Problem } from '../../parts/basics';
import { RunTable } from '../history';
import { Schedule } from './schedule';
import { Trigger } from './trigger';

const POLL_MS = 3000;
/** More than this do not fit a screen, and get a filter. */
const FEW = 6;

export function Schedules({ runs }: { runs?: Overview['runs'] }): ReactNode {
  const schedules = useApi<ScheduleSummary[]>('/schedules', POLL_MS);
  const triggers = useApi<TriggerSummary[]>('/triggers', POLL_MS);
  const [wanted, setWanted] = useState('');
  const fits = ({ id }: { id: string }): boolean => id.toLowerCase().includes(wanted.trim().toLowerCase());
  const queued = (runs ?? [])
    .flatMap(({ queue, ...run }) => (queue && fits(run) ? { ...run, queue } : []))
    .sort(
      ({ queue: left }, { queue: right }) => left.name.localeCompare(right.name) || left.place - right.place,
    );
  const isLong = (schedules.data?.length ?? 0) + (triggers.data?.length ?? 0) > FEW;
  const filter = (isLong || wanted) && (
    <input
      type="search"
      aria-label="Filter by name"
      placeholder="Filter by name"
      value={wanted}
      onChange={({ target }) => setWanted(target.value)}
    />
  );
  const [ownSchedules, ownTriggers] = [schedules.data?.filter(fits), triggers.data?.filter(fits)];
  return (
    <Page title="Schedules" tools={filter}>
      <Problem error={schedules.error} />
      {schedules.isPending && <Loading what="schedules" />}
      {schedules.data?.length === 0 && (
        <Empty Icon={CalendarClock} title="Nothing is scheduled">
          Try <code>tenuto schedule add standup</code>, or start a flow of yours with{' '}
          <code>@schedule("0 8 * * *")</code>.
        </Empty>
      )}
      {Boolean(schedules.data?.length) && ownSchedules?.length === 0 && (
        <p className="muted">No schedule has such a name.</p>
      )}
      <ul className="card entries">
        {ownSchedules?.map((schedule) => (
          <Schedule key={schedule.id} schedule={schedule} />
        ))}
      </ul>

      <h2>Triggers</h2>
      <Problem error={triggers.error} />
      {triggers.isPending && <Loading what="triggers" />}
      {triggers.data?.length === 0 && (
        <p className="muted">
          None. A flow that starts with <code>@on(…)</code> runs on a file, a push or a webhook, once you add
          it with <code>tenuto trigger add</code>.
        </p>
      )}
      {Boolean(triggers.data?.length) && ownTriggers?.length === 0 && (
        <p className="muted">No trigger has such a name.</p>
      )}
      <ul className="card entries">
        {ownTriggers?.map((trigger) => (
          <Trigger key={trigger.id} trigger={trigger} />
        ))}
      </ul>

      {runs && <h2>Queues</h2>}
      {queued.length > 0 && <RunTable runs={queued} />}
      {runs && queued.length === 0 && (
        <p className="muted">
          {wanted ? 'No run of such a name waits.' : 'No run waits.'} Runs that are started with{' '}
          <code>--queue</code> line up here.
        </p>
      )}
    </Page>
  );
}
