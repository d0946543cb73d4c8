import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { choicesOf } from '../../../../display/schedule';
import { ago } from '../../../../display/words';
import type { ScheduleSummary, TriggerSummary } from '../../../../index';
import { url } from '../../data/api';
import { Mark, Status } from '../../parts/basics';

interface Props {
  kind: 'schedule' | 'trigger';
  of: ScheduleSummary | TriggerSummary;
  status?: string;
  actions: ReactNode;
  when: ReactNode;
  /** What comes next, or goes on now. */
  state: ReactNode;
  children: ReactNode;
}

/** What a schedule and a trigger show alike. */
export function Entry({ kind, of, status, actions, when, state, children }: Props): ReactNode {
  const { id, flow, folder, last, file } = of;
  const choices = choicesOf(of);
  return (
    <li className="stack" aria-label={id}>
      <header className="row wrap">
        <div className="row wrap grow">
          <b title={folder}>
            <span className="muted">{id.slice(0, -flow.length)}</span>
            {flow}
          </b>
          {status && <Status status={status} />}
        </div>
        <div className="row">{actions}</div>
      </header>
      <dl className="facts">
        <Fact name="When">
          {when}
          {choices.length > 0 && <div className="muted">With {choices.join(', ')}</div>}
        </Fact>
        {state}
        <Fact name="Last run">
          <LastRuns last={last} />
        </Fact>
      </dl>
      {file?.state === 'missing' && (
        <Note>
          <code>{file.path}</code> is missing. The flow runs as it was added.
        </Note>
      )}
      {file?.state === 'changed' && (
        <Note>
          <code>{file.path}</code> has changed, but the flow runs as it was added. To use the change, run{' '}
          <code>tenuto {kind} add</code> on it again.
        </Note>
      )}
      {children}
    </li>
  );
}

export function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

export function Note({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="caution">
      <TriangleAlert size={14} /> {children}
    </p>
  );
}

function LastRuns({ last: [latest, ...earlier] }: Pick<ScheduleSummary, 'last'>): ReactNode {
  if (!latest) return <span className="muted">None yet</span>;
  return (
    <>
      <a href={url`#/runs/${latest.id}`} title={latest.id}>
        <Status status={latest.status} /> {ago(latest.startedAt)}
      </a>
      {latest.error && <div className="muted brief">{latest.error.message}</div>}
      {earlier.length > 0 && (
        <div className="row muted">
          Before:
          {earlier.map(({ id, status, startedAt }) => (
            <a key={id} href={url`#/runs/${id}`} title={`${status}, ${ago(startedAt)}`}>
              <Mark status={status} />
            </a>
          ))}
        </div>
      )}
    </>
  );
}
