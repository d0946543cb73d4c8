import type { ReactNode } from 'react';
import type { PlanOutline } from '../../index';
import type { Overview } from '../shapes';
import { Code } from './code/code';
import { Cost } from './cost/cost';
import { useQuestionAlerts } from './data/alerts';
import { useAction, useApi } from './data/api';
import { useRoute } from './data/browser';
import { type Feed, useFeed } from './data/feed';
import { Editor } from './editor/editor';
import { FlowPicker } from './editor/picker';
import { InboxView } from './inbox/inbox';
import { Navigation } from './navigation';
import { Loading, Problem } from './parts/basics';
import { RunView } from './run/run-view';
import { Search } from './search/search';
import { Agents } from './views/agents/agents';
import { LiveGrid } from './views/grid';
import { RunHistory } from './views/history';
import { Plans } from './views/plans';
import { Schedules } from './views/schedules/schedules';

const PLANS_MS = 2000;

const latest = (_: unknown, update: Overview): Overview => update;

export function App(): ReactNode {
  const [place = '', subject] = useRoute();
  const { state: overview, error } = useFeed('/runs', latest);
  const { data: plans, error: plansError } = useApi<PlanOutline[]>('/plans/outlines', PLANS_MS);
  useQuestionAlerts(overview?.runs);
  const runs = overview?.runs ?? [];
  const counts: Record<string, number> = {
    '':
      runs.flatMap(({ questions }) => questions).length +
      (plans ?? []).flatMap(({ items }) => items.filter(({ closed }) => !closed)).length,
    live: runs.filter(({ status, queue }) => status === 'running' && !queue).length,
  };
  const loading = !error && <Loading what="runs" />;
  const views: Record<string, ReactNode> = {
    '': overview ? <InboxView runs={runs} plans={plans ?? []} /> : loading,
    runs: subject ? <RunView key={subject} id={subject} /> : <RunHistory live={runs} />,
    live: overview ? <LiveGrid runs={runs} /> : loading,
    plans: <Plans plans={plans} runs={runs} error={plansError} chosen={subject} />,
    schedules: <Schedules runs={overview?.runs} />,
    cost: <Cost />,
    agents: <Agents />,
    code: <Code />,
    search: <Search />,
    editor: subject ? <Editor key={subject} path={subject} /> : <FlowPicker />,
  };
  const shown = Object.hasOwn(views, place) ? place : '';
  return (
    <div className="shell">
      <Navigation place={shown} project={overview?.project} counts={counts} />
      {/* With a key, each screen starts at its top. */}
      <main key={shown}>
        {error && <ConnectionBanner error={error} />}
        {views[shown]}
      </main>
    </div>
  );
}

function ConnectionBanner({ error }: Required<Pick<Feed<unknown>, 'error'>>): ReactNode {
  const start = useAction();
  return (
    <div className="banner" role="alert">
      {error.disconnected ? (
        <span>
          The dashboard does not answer. If <code>tenuto ui</code> was started again, open the new address
          that it printed.
        </span>
      ) : (
        `The engine is down: ${error.message}. This page goes on once it is back.`
      )}
      {error.stopped && (
        <button disabled={start.isPending} onClick={() => start.mutate(['/engine/start'])}>
          Start it
        </button>
      )}
      <Problem error={start.error} />
    </div>
  );
}
