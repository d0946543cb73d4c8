import { LayoutGrid, Maximize2 } from 'lucide-react';
import { Fragment, type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { cost, duration } from '../../../display/words';
import type { StepRecord } from '../../../index';
import { isOpen } from '../../../protocol/run';
import type { Overview } from '../../shapes';
import { useNow } from '../data/browser';
import { useRun } from '../data/feed';
import { Empty, Mark, Page, RunLink } from '../parts/basics';
import { Conversation } from '../run/conversation';
import { labelOf, timeOf } from '../run/figures';

const MOST = { runs: 20, panes: 16, parts: 20 };

type Report = (run: string, steps: StepRecord[]) => void;

export function LiveGrid({ runs }: { runs: Overview['runs'] }): ReactNode {
  const [busy, setBusy] = useState<Record<string, StepRecord[]>>({});
  const report = useCallback<Report>((run, steps) => setBusy((before) => ({ ...before, [run]: steps })), []);
  // A run that waits for a person may have other branches at work.
  const watched = runs
    .filter(({ status, queue }) => isOpen(status) && !queue)
    .sort((left, right) => left.status.localeCompare(right.status))
    .slice(0, MOST.runs);
  const all = watched.flatMap(({ id }) =>
    (busy[id] ?? []).map((step) => ({ run: id, step, key: `${id} ${step.id}` })),
  );
  const panes = all.slice(0, MOST.panes);
  const columns = Math.ceil(Math.sqrt(panes.length));
  const rows = [...Map.groupBy(panes, (_, index) => Math.floor(index / columns)).values()];
  return (
    <>
      {watched.map(({ id }) => (
        <Watcher key={id} run={id} report={report} />
      ))}
      {panes.length === 0 ? (
        <Page title="Live">
          <Empty Icon={LayoutGrid} title="Nothing is running">
            Each agent and command gets a pane here while it works.
          </Empty>
        </Page>
      ) : (
        <Group orientation="vertical" className="panes">
          {rows.map((row, rowIndex) => (
            <Fragment key={rowIndex}>
              {rowIndex > 0 && <Separator />}
              <Panel minSize={60}>
                <Group>
                  {row.map(({ key, run, step }, index) => (
                    <Fragment key={key}>
                      {index > 0 && <Separator />}
                      <Panel minSize={120}>
                        <Pane run={run} step={step} />
                      </Panel>
                    </Fragment>
                  ))}
                </Group>
              </Panel>
            </Fragment>
          ))}
        </Group>
      )}
      {all.length > panes.length && (
        <p className="muted bar">{all.length - panes.length} more are running.</p>
      )}
    </>
  );
}

function Watcher({ run, report }: { run: string; report: Report }): ReactNode {
  const steps = useRun(run).state?.steps;
  useEffect(
    () =>
      report(run, steps?.filter(({ status, name }) => status === 'running' && !name.startsWith('@')) ?? []),
    [run, steps, report],
  );
  return null;
}

function Pane({ run, step }: { run: string; step: StepRecord }): ReactNode {
  const pane = useRef<HTMLElement>(null);
  const now = useNow();
  return (
    <section className="card pane" ref={pane} aria-label={`${step.name} of ${run}`}>
      <header className="row">
        <Mark status="running" />
        <b>{labelOf(step)}</b>
        <span className="grow">
          <RunLink id={run} /> <span className="muted">{step.branch}</span>
        </span>
        <span className="figures muted">
          {[cost(step.costUsd), duration(timeOf(step, now))].filter(Boolean).join(' · ')}
        </span>
        <button
          className="quiet"
          aria-label="Full screen"
          onClick={() =>
            void (document.fullscreenElement ? document.exitFullscreen() : pane.current?.requestFullscreen())
          }
        >
          <Maximize2 size={14} />
        </button>
      </header>
      <div className="tail">
        <Conversation run={run} step={step} last={MOST.parts} />
      </div>
    </section>
  );
}
