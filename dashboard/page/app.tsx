import {
  Bot,
  CalendarClock,
  CircleDollarSign,
  History,
  Inbox,
  LayoutGrid,
  ListChecks,
  Network,
  PencilRuler,
  Search as SearchIcon,
  SunMoon,
} from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { Overview, PlanView } from '../shapes';
import { Code } from './code/code';
import { Cost } from './cost/cost';
import { useQuestionAlerts } from './data/alerts';
import { useAction, useApi } from './data/api';
import { folderName, useRoute } from './data/browser';
import { type Feed, useFeed } from './data/feed';
import { Editor } from './editor/editor';
import { FlowPicker } from './editor/picker';
import { InboxView } from './inbox/inbox';
import { Problem } from './parts/basics';
import { RunView } from './run/run-view';
import { Search } from './search/search';
import { Agents } from './views/agents';
import { LiveGrid } from './views/grid';
import { RunHistory } from './views/history';
import { Plans } from './views/plans';
import { Schedules } from './views/schedules';

const PLACES = [
  { path: '', label: 'Your turn', Icon: Inbox },
  { path: 'runs', label: 'Runs', Icon: History },
  { path: 'live', label: 'Live', Icon: LayoutGrid },
  { path: 'plans', label: 'Plans', Icon: ListChecks },
  { path: 'schedules', label: 'Schedules', Icon: CalendarClock },
  { path: 'cost', label: 'Cost', Icon: CircleDollarSign },
  { path: 'agents', label: 'Agents', Icon: Bot },
  { path: 'code', label: 'Code', Icon: Network },
  { path: 'editor', label: 'Editor', Icon: PencilRuler },
  { path: 'search', label: 'Search', Icon: SearchIcon },
];

const latest = (_: unknown, update: Overview): Overview => update;

export function App(): ReactNode {
  const [place = '', subject] = useRoute();
  const { state: overview, error } = useFeed('/runs', latest);
  const { data: plans } = useApi<PlanView[]>('/plans', place === 'plans' ? 1000 : 3000);
  useQuestionAlerts(overview?.runs);
  const runs = overview?.runs ?? [];
  const counts: Record<string, number> = {
    '':
      runs.flatMap(({ questions }) => questions).length +
      (plans ?? []).flatMap(({ status }) => status?.items.filter(({ closed }) => !closed) ?? []).length,
    live: runs.filter(({ status, queue }) => status === 'running' && !queue).length,
  };
  const views: Record<string, ReactNode> = {
    '': overview && <InboxView runs={runs} plans={plans ?? []} />,
    runs: subject ? <RunView key={subject} id={subject} /> : <RunHistory live={runs} />,
    live: <LiveGrid runs={runs} />,
    plans: plans && <Plans plans={plans} chosen={subject} />,
    schedules: <Schedules runs={runs} />,
    cost: <Cost />,
    agents: <Agents />,
    code: <Code />,
    search: <Search />,
    editor: subject ? <Editor key={subject} path={subject} /> : <FlowPicker />,
  };
  return (
    <div className="shell">
      <nav aria-label="Main">
        <div className="brand" title={overview?.project}>
          <b>Tenuto</b>
          <span>{overview && folderName(overview.project)}</span>
        </div>
        {PLACES.map(({ path, label, Icon }) => (
          <a
            key={path}
            href={`#/${path}`}
            aria-label={label}
            aria-current={place === path ? 'page' : undefined}
          >
            <Icon size={17} />
            <span>{label}</span>
            {Boolean(counts[path]) && <i className={path ? 'count' : 'count urgent'}>{counts[path]}</i>}
          </a>
        ))}
        <ThemeSwitch />
      </nav>
      <main>
        {error && <ConnectionBanner error={error} />}
        {Object.hasOwn(views, place) ? views[place] : views['']}
      </main>
    </div>
  );
}

function ConnectionBanner({ error }: Required<Pick<Feed<unknown>, 'error'>>): ReactNode {
  const start = useAction();
  return (
    <div className="banner" role="alert">
      {error.disconnected
        ? 'The dashboard does not answer. If `tenuto ui` was started again, open the new address that it printed.'
        : `The engine is down: ${error.message}. This page goes on once it is back.`}
      {error.stopped && (
        <button disabled={start.isPending} onClick={() => start.mutate(['/engine/start'])}>
          Start it
        </button>
      )}
      <Problem error={start.error} />
    </div>
  );
}

function ThemeSwitch(): ReactNode {
  const [theme, setTheme] = useState(() => localStorage.getItem('theme') ?? '');
  useEffect(() => {
    document.documentElement.style.colorScheme = theme;
    localStorage.setItem('theme', theme);
  }, [theme]);
  return (
    <button className="quiet theme" onClick={() => setTheme({ '': 'light', light: 'dark' }[theme] ?? '')}>
      <SunMoon size={17} />
      <span>Theme: {theme || 'system'}</span>
    </button>
  );
}
