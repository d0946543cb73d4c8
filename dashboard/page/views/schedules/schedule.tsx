import prettyMs from 'pretty-ms';
import type { ReactNode } from 'react';
import { cronInWords } from '../../../../display/cron';
import { until } from '../../../../display/words';
import { parseCron } from '../../../../dsl/analysis/cron';
import type { ScheduleSummary } from '../../../../index';
import { url, useAction } from '../../data/api';
import { useNow } from '../../data/browser';
import { Problem, RunLink } from '../../parts/basics';
import { Entry, Fact, Note } from './entry';

export function Schedule({ schedule }: { schedule: ScheduleSummary }): ReactNode {
  const { id, when, timeZone, paused, next, blockedBy, skipped, needsBothDays } = schedule;
  const start = useAction<{ id: string }>();
  const change = useAction();
  const post = (verb: string): void => change.mutate([url`/schedules/${id}/${verb}`]);
  const actions = (
    <>
      <button disabled={start.isPending} onClick={() => start.mutate([url`/schedules/${id}/trigger`])}>
        Run now
      </button>
      <button disabled={change.isPending} onClick={() => post(paused ? 'resume' : 'pause')}>
        {paused ? 'Resume' : 'Pause'}
      </button>
      <button
        className="quiet danger"
        disabled={change.isPending}
        onClick={() => confirm(`Remove the schedule ${id}? Its open runs go on.`) && post('remove')}
      >
        Remove
      </button>
    </>
  );
  const times = (
    <>
      <div className="sentence">{timesInWords(schedule)}</div>
      <div className="muted">
        {timeZone}{' '}
        {'cron' in when && (
          <>
            · <code>{when.cron}</code>
          </>
        )}
      </div>
    </>
  );
  const state = (
    <Fact name="Next run">
      {next[0] ? (
        <NextRun time={next[0]} timeZone={timeZone} />
      ) : (
        <span className="muted">{paused ? 'None until it is resumed' : 'Never'}</span>
      )}
    </Fact>
  );
  return (
    <Entry
      kind="schedule"
      of={schedule}
      status={paused ? 'paused' : undefined}
      actions={actions}
      when={times}
      state={state}
    >
      {blockedBy && (
        <Note>
          <RunLink id={blockedBy} /> waits for you, and holds up later runs.
          {skipped > 0 && ` Skipped so far: ${skipped}.`}
        </Note>
      )}
      {needsBothDays && <Note>Add it again to run on either of its days, as cron does.</Note>}
      {start.data && (
        <p role="status">
          Started <RunLink id={start.data.id} />
        </p>
      )}
      <Problem error={start.error ?? change.error} />
    </Entry>
  );
}

function NextRun({ time, timeZone }: { time: string; timeZone: string }): ReactNode {
  useNow();
  return (
    <>
      In {until(time)}
      <div className="muted">
        {new Date(time).toLocaleString('en-GB', {
          timeZone,
          weekday: 'short',
          day: 'numeric',
          month: 'short',
          hour: '2-digit',
          minute: '2-digit',
        })}
      </div>
    </>
  );
}

function timesInWords({ when, needsBothDays }: ScheduleSummary): string {
  if ('everyMs' in when)
    return `every ${prettyMs(when.everyMs, { verbose: true }).replace(/^1 (?=\w+$)/, '')}`;
  const cron = parseCron(when.cron);
  if (typeof cron === 'string') return when.cron;
  return cronInWords({ ...cron, eitherDay: cron.eitherDay && !needsBothDays });
}
