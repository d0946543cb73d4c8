import {
  Bot,
  CalendarClock,
  CircleDollarSign,
  History,
  Inbox,
  LayoutGrid,
  ListChecks,
  type LucideIcon,
  Menu,
  Network,
  PencilRuler,
  Search,
  SunMoon,
} from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { folderName } from './data/browser';

interface Place {
  path: string;
  label: string;
  Icon: LucideIcon;
}

/** A phone shows these, and keeps the groups behind "More". */
const DAILY: Place[] = [
  { path: '', label: 'Your turn', Icon: Inbox },
  { path: 'live', label: 'Live', Icon: LayoutGrid },
  { path: 'runs', label: 'Runs', Icon: History },
];

const GROUPS: Record<string, Place[]> = {
  Automate: [
    { path: 'editor', label: 'Editor', Icon: PencilRuler },
    { path: 'plans', label: 'Plans', Icon: ListChecks },
    { path: 'schedules', label: 'Schedules', Icon: CalendarClock },
  ],
  Explore: [
    { path: 'search', label: 'Search', Icon: Search },
    { path: 'code', label: 'Code', Icon: Network },
  ],
  Manage: [
    { path: 'agents', label: 'Agents', Icon: Bot },
    { path: 'cost', label: 'Cost', Icon: CircleDollarSign },
  ],
};

interface Props {
  place: string;
  project?: string;
  /** By a place's path. */
  counts: Record<string, number>;
}

export function Navigation({ place, project, counts }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    const close = (event: Event): void => {
      const isOnButton = event.target instanceof Element && event.target.closest('nav button');
      if (event instanceof KeyboardEvent ? event.key === 'Escape' : !isOnButton) setOpen(false);
    };
    const listening = new AbortController();
    for (const type of ['click', 'keydown', 'hashchange'])
      addEventListener(type, close, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  const link = ({ path, label, Icon }: Place): ReactNode => (
    <a key={path} href={`#/${path}`} aria-label={label} aria-current={place === path ? 'page' : undefined}>
      <Icon size={17} />
      <span>{label}</span>
      {Boolean(counts[path]) && <i className={path ? 'count' : 'count urgent'}>{counts[path]}</i>}
    </a>
  );
  return (
    <nav aria-label="Main">
      <div className="brand" title={project}>
        <b>Tenuto</b>
        <span>{project && folderName(project)}</span>
      </div>
      {DAILY.map(link)}
      <button
        className={DAILY.some(({ path }) => path === place) ? 'quiet' : 'quiet current'}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Menu size={17} /> More
      </button>
      <div className="rest">
        {Object.entries(GROUPS).map(([name, places]) => (
          <div key={name} role="group" aria-label={name}>
            <div className="heading">{name}</div>
            {places.map(link)}
          </div>
        ))}
        <ThemeSwitch />
      </div>
    </nav>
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
