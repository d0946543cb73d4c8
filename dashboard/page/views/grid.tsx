import { LayoutGrid, Maximize2 } from 'lucide-react';
import {
  Fragment,
  type ReactNode,
  useCallback,
  useEffect,
  useRef,
  useState,
  useSyncExternalStore,
} from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { cost, duration } from '../../../display/words';
import type { StepRecord } from '../../../index';
import { isOpen } from '../../../protocol/run';
import type { Overview } from '../../shapes';
import { useNow } from '../data/browser';
import { useRun } from '../data/feed';
import { Empty, Loading, Mark, Page, RunLink } from '../parts/basics';
import { Conversation } from '../run/conversation';
import { labelOf, timeOf } from '../run/figures';

const MOST = { runs: 20, panes: 16, parts: 20 };

/** A phone has room for one short column. */
const NARROW = { screen: matchMedia('(max-width: 720px)'), panes: 4 };

interface Work {
  step: StepRecord;
  /** The start of its command or prompt. */
  detail?: string;
}

type Report = (run: string, work: Work[] | undefined) => void;

export function LiveGrid({ runs }: { runs: Overview['runs'] }): ReactNode {
  const [busy, setBusy] = useState<Record<string, Work[] | undefined>>({});
  const report = useCallback<Report>((run, work) => setBusy((before) => ({ ...before, [run]: work })), []);
  // A run that waits for a person may have other branches at work.
  const open = runs
    .filter(({ status, queue }) => isOpen(status) && !queue)
    .sort((left, right) => left.status.localeCompare(right.status));
  const watched = open.slice(0, MOST.runs);
  const all = watched.flatMap(({ id }) =>
    (busy[id] ?? []).map((work) => ({ run: id, work, key: work.step.spool })),
  );
  const isNarrow = useSyncExternalStore(onWidthChange, () => NARROW.screen.matches);
  const panes = all.slice(0, isNarrow ? NARROW.panes : MOST.panes);
  const unwatched = open.slice(MOST.runs).filter(({ status }) => status === 'running');
  const hidden = all.length - panes.length + unwatched.length;
  const columns = isNarrow ? 1 : Math.ceil(Math.sqrt(panes.length));
  const rows = [...Map.groupBy(panes, (_, index) => Math.floor(index / columns)).values()];
  return (
    <>
      {watched.map(({ id }) => (
        <Watcher key={id} run={id} report={report} />
      ))}
      {panes.length === 0 ? (
        <Page title="Live">
          {watched.some(({ id }) => !busy[id]) ? (
            <Loading what="the running steps" />
          ) : (
            <Empty Icon={LayoutGrid} title="Nothing is running">
              Each agent and command gets a pane here while it works.
            </Empty>
          )}
        </Page>
      ) : (
        <Group orientation="vertical" className="panes">
          {rows.map((row, rowIndex) => (
            <Fragment key={rowIndex}>
              {rowIndex > 0 && <Separator />}
              <Panel minSize={60}>
                <Group>
                  {row.map(({ key, run, work }, index) => (
                    <Fragment key={key}>
                      {index > 0 && <Separator />}
                      <Panel minSize={120}>
                        <Pane run={run} {...work} />
                      </Panel>
                    </Fragment>
                  ))}
                </Group>
              </Panel>
            </Fragment>
          ))}
        </Group>
      )}
      {hidden > 0 && <p className="muted bar">{hidden} more at work.</p>}
    </>
  );
}

function onWidthChange(listener: () => void): () => void {
  NARROW.screen.addEventListener('change', listener);
  return () => NARROW.screen.removeEventListener('change', listener);
}

function Watcher({ run, report }: { run: string; report: Report }): ReactNode {
  const { state: live, error } = useRun(run);
  useEffect(() => {
    const work = live?.steps
      .filter(({ status, name }) => status === 'running' && !name.startsWith('@'))
      .map((step) => ({
        step,
        detail: step.text ?? live.drawing?.chart.nodes.find(({ id }) => id === step.node)?.detail,
      }));
    report(run, work ?? (error && []));
  }, [run, live, error, report]);
  return null;
}

function Pane({ run, step, detail }: { run: string } & Work): ReactNode {
  const pane = useRef<HTMLElement>(null);
  const now = useNow();
  return (
    <section className="card pane" ref={pane} aria-label={`${step.name} of ${run}`}>
      <header className="row">
        <Mark status="running" />
        <b>{labelOf(step)}</b>
        <span className="grow">
          <RunLink id={run} />{' '}
          <span className="muted" title={detail}>
            {[step.branch, detail].filter(Boolean).join(' · ')}
          </span>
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
