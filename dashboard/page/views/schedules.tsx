import { CalendarClock, ListOrdered } from 'lucide-react';
import type { ReactNode } from 'react';
import { choicesOf } from '../../../display/schedule';
import { until, whenOf } from '../../../display/words';
import type { ScheduleSummary } from '../../../index';
import type { Overview } from '../../shapes';
import { url, useAction, useApi } from '../data/api';
import { Empty, Mark, Page, Problem, RunLink, Table } from '../parts/basics';
import { RunTable } from './history';

export function Schedules({ runs }: { runs: Overview['runs'] }): ReactNode {
  const { data: schedules, error } = useApi<ScheduleSummary[]>('/schedules', 1000);
  const action = useAction();
  const post = (id: string, verb: string): void => action.mutate([url`/schedules/${id}/${verb}`]);
  const queued = runs
    .filter(({ queue }) => queue)
    .sort((left, right) => (left.queue?.place ?? 0) - (right.queue?.place ?? 0));
  return (
    <Page title="Schedules">
      <Problem error={action.error ?? error} />
      {schedules?.length === 0 && (
        <Empty Icon={CalendarClock} title="Nothing is scheduled">
          Try <code>tenuto schedule add standup</code>, or start a flow of yours with{' '}
          <code>@schedule("0 8 * * *")</code>.
        </Empty>
      )}
      {Boolean(schedules?.length) && (
        <Table heads={['Schedule', 'When', 'Next', 'Latest runs', '']}>
          {schedules?.map((schedule) => {
            const { id, paused, next, last, blockedBy, file, needsBothDays } = schedule;
            return (
              <tr key={id}>
                <td>
                  <b>{id}</b>
                  <div className="muted">{choicesOf(schedule).join(', ')}</div>
                  {file && file.state !== 'same' && <div className="muted">Its file is {file.state}</div>}
                  {blockedBy && (
                    <div className="muted">
                      Held up by <RunLink id={blockedBy} />
                    </div>
                  )}
                </td>
                <td>
                  <code>{whenOf(schedule)}</code>
                  {needsBothDays && <div className="muted">Both days must fit, until it is added again</div>}
                </td>
                <td>{paused ? 'paused' : next[0] && `in ${until(next[0])}`}</td>
                <td>
                  {last.map((run) => (
                    <a key={run.id} href={url`#/runs/${run.id}`} title={run.id}>
                      <Mark status={run.status} />{' '}
                    </a>
                  ))}
                </td>
                <td>
                  <div className="row end">
                    <button onClick={() => post(id, 'trigger')}>Run now</button>
                    <button onClick={() => post(id, paused ? 'resume' : 'pause')}>
                      {paused ? 'Resume' : 'Pause'}
                    </button>
                    <button
                      className="quiet danger"
                      onClick={() => confirm(`Remove ${id}?`) && post(id, 'remove')}
                    >
                      Remove
                    </button>
                  </div>
                </td>
              </tr>
            );
          })}
        </Table>
      )}
      <h2>Queues</h2>
      {queued.length > 0 ? (
        <RunTable runs={queued} />
      ) : (
        <Empty Icon={ListOrdered} title="No run waits in a queue">
          Runs that are started with <code>--queue</code> line up here.
        </Empty>
      )}
    </Page>
  );
}
