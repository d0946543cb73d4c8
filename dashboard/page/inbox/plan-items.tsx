import type { ReactNode } from 'react';
import type { PlanStatus } from '../../../index';
import { url, useAction } from '../data/api';
import { Problem } from '../parts/basics';

const CLOSINGS = { done: 'Done', ticket: 'Ticket', drop: 'Drop' };

/** A plan's reviews and recorded decisions. */
export function PlanItems({ plan: { name, items } }: { plan: PlanStatus }): ReactNode {
  const action = useAction();
  return (
    <section className="card stack" aria-label={`Items of ${name}`}>
      <header className="row">
        <a href={url`#/plans/${name}`}>{name}</a>
        <span className="muted grow">Reviews and decisions that held nothing up</span>
        {items.some(({ closed }) => closed) && (
          <button className="quiet" onClick={() => action.mutate([url`/plans/${name}/undo`])}>
            Undo
          </button>
        )}
      </header>
      {items
        .filter(({ closed }) => !closed || closed.as === 'ticket')
        .map(({ number, kind, task, text, patch, closed }) => (
          <div key={number} className="row wrap item">
            <div className="grow">
              <div className="muted">
                #{number} · {[closed?.as ?? kind, task].filter(Boolean).join(' · ')}
              </div>
              {text}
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
