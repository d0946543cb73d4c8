import type { ReactNode } from 'react';
import type { Item, PlanOutline } from '../../../index';
import { url, useAction } from '../data/api';
import { Problem, RunLink } from '../parts/basics';

const CLOSINGS = { done: 'Done', ticket: 'Ticket', drop: 'Drop' };

const QUESTIONS: Record<Item['kind'], string> = {
  decision: 'This was decided without you. Do you agree?',
  review: 'This was left for you. Does it need doing?',
};

/** A plan's reviews and recorded decisions. */
export function PlanItems({ plan: { name, items, runId } }: { plan: PlanOutline }): ReactNode {
  const action = useAction();
  return (
    <section className="card stack" aria-label={`Items of ${name}`}>
      <header className="row wrap">
        <a href={url`#/plans/${name}`}>{name}</a>
        <span className="muted grow">Reviews and decisions</span>
        {runId && (
          <span className="muted">
            Run <RunLink id={runId} />
          </span>
        )}
        {items.some(({ closed }) => closed) && (
          <button
            className="quiet"
            disabled={action.isPending}
            onClick={() => action.mutate([url`/plans/${name}/undo`])}
          >
            Undo
          </button>
        )}
      </header>
      {items
        .filter(({ closed }) => !closed || closed.as === 'ticket')
        .map(({ number, kind, task, title, text, patch, closed }) => (
          <div key={number} className="row wrap item">
            <div className="grow">
              <div className="muted">
                #{number} · {[closed?.as ?? kind, task, title].filter(Boolean).join(' · ')}
              </div>
              {!closed && <b>{QUESTIONS[kind]}</b>}
              <p>{text}</p>
              {patch && (
                <div>
                  <code className="muted">{patch}</code>
                </div>
              )}
            </div>
            {!closed &&
              Object.entries(CLOSINGS).map(([as, label]) => (
                <button
                  key={as}
                  disabled={action.isPending}
                  onClick={() => action.mutate([url`/plans/${name}/done`, { line: `${number} ${as}` }])}
                >
                  {label}
                </button>
              ))}
          </div>
        ))}
      <Problem error={action.error} />
    </section>
  );
}
