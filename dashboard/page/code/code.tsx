import '../styles/code.css';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ArrowLeft, ChevronsDownUp, FileCheck, LoaderCircle, Network } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { counted } from '../../../display/words';
import type { CodeView } from '../../../features/search/graph/view/shapes';
import { request } from '../data/api';
import { Empty, Mark, Problem, RunLink } from '../parts/basics';
import { queryOf, useCodeState } from './address';
import { type Actions, Canvas } from './canvas';
import { Finder } from './finder';
import { Panel } from './panel';

const REFRESH_MS = 5000;

const isInside = (id: string, holder: string): boolean =>
  id.startsWith(holder) && (holder.endsWith('/') || /^$|^[:.]/.test(id.slice(holder.length)));

export function Code(): ReactNode {
  const [state, update] = useCodeState();
  const { run, focus, chosen, more } = state;
  const path = `/code?${queryOf(state)}`;
  const {
    data: view,
    error,
    isPlaceholderData,
  } = useQuery({
    queryKey: [path],
    queryFn: () => request<CodeView>(path),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
  const [toggled, setToggled] = useState<string>();

  // Choosing an item opens the boxes around it, and they stay open afterwards.
  const open =
    view && !view.columns ? [...new Set(view.boxes.flatMap(({ parent }) => parent ?? []))] : state.open;
  const actions: Actions = {
    choose(id) {
      setToggled(undefined);
      update({ chosen: id, open });
    },
    focus: (id) => update({ focus: id, chosen: undefined, open, more: [] }),
    toggle({ id, kind, parent }, isOpen) {
      setToggled(kind === 'more' ? parent : id);
      if (kind === 'more') update({ more: [...new Set([...more, id.replace('more:', '')])] });
      else if (!isOpen) update({ open: [...open, id], chosen: undefined });
      else update({ open: open.filter((one) => !isInside(one, id)), chosen: undefined });
    },
  };
  const showOnMap = (id?: string): void => {
    setToggled(undefined);
    update({ chosen: id, focus: undefined, run: undefined, more: [] });
  };
  const isGone = view && !isPlaceholderData && !view.details && (chosen ?? focus);

  return (
    <div className="workspace code">
      <header className="row wrap bar">
        <h1>Code</h1>
        <span className="muted grow code-summary">
          {run ? (
            <>
              What <RunLink id={run} /> changed
            </>
          ) : (
            view && `${counted(view.files, 'file')} · ${counted(view.symbols, 'symbol')}`
          )}
        </span>
        {isPlaceholderData && <Mark status="running" />}
        {focus && run ? (
          <button onClick={() => update({ focus: undefined, chosen: undefined, more: [] })}>
            <ArrowLeft size={15} /> Changes
          </button>
        ) : focus || run ? (
          <button onClick={() => showOnMap(focus)}>
            <ArrowLeft size={15} /> Map
          </button>
        ) : (
          open.length > 0 && (
            <button onClick={() => update({ open: [], more: [], chosen: undefined })}>
              <ChevronsDownUp size={15} /> Collapse all
            </button>
          )
        )}
        <Finder run={run} pick={view?.columns ? actions.focus : actions.choose} />
      </header>
      <Problem error={error ?? (isGone ? { message: `${isGone} is not in the graph.` } : undefined)} />
      {view?.notes?.map((note) => (
        <p key={note} className="muted code-note">
          {note}
        </p>
      ))}
      {view?.boxes.length ? (
        <div className="split">
          <section className="canvas">
            <div className="graph">
              <Canvas view={view} subject={toggled ?? view.details?.id} actions={actions} />
            </div>
          </section>
          <Panel view={view} focus={focus} actions={actions} showOnMap={showOnMap} />
        </div>
      ) : (
        !error && <Nothing view={view} />
      )}
    </div>
  );
}

function Nothing({ view }: { view?: CodeView }): ReactNode {
  if (!view)
    return (
      <div className="code-loading" role="status">
        <Empty Icon={LoaderCircle} title="Reading the code">
          The first time, every file is parsed. After that, only the ones that change are.
        </Empty>
      </div>
    );
  return view.impact ? (
    <Empty Icon={FileCheck} title="No changed code to show">
      {view.impact.others > 0 && (
        <>
          The run changed files that the graph does not have, which <code>tenuto diff</code> shows.
        </>
      )}
    </Empty>
  ) : (
    <Empty Icon={Network} title="No code here yet">
      The graph reads TypeScript, JavaScript, Python, Go, Rust, Java, C, C++, C# and Ruby. It leaves out
      ignored and hidden files.
    </Empty>
  );
}
