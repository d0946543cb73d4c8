import { FileCode, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { FlowList } from '../../shapes';
import { url, useAction, useApi } from '../data/api';
import { Loading, Page, Problem, submitted } from '../parts/basics';
import { draftsIn } from './draft';

/** More flows than this get a filter, and a list that scrolls. */
const FEW = 12;

const addressOf = (path: string): string => url`#/editor/${path}`;
const open = (path: string): void => void (location.hash = addressOf(path));

export function FlowPicker(): ReactNode {
  const { data: flows, error } = useApi<FlowList>('/flows');
  const copy = useAction<{ path: string }>(({ path }) => open(path));
  const creator = (
    <form
      className="row"
      onSubmit={submitted(({ name = '' }) => open(`workflows/${name.trim().replace(/\.flow$/, '')}.flow`))}
    >
      <input
        name="name"
        aria-label="Name of the new flow"
        placeholder="Name of a new flow"
        required
        pattern=".*\S.*"
      />
      <button className="primary">
        <Plus size={15} /> Create
      </button>
    </form>
  );
  return (
    <Page title="Editor" tools={creator}>
      <Problem error={copy.error ?? error} />
      {!flows && !error && <Loading what="the flows" />}
      {flows && (
        <>
          <ProjectFlows {...flows} />
          <h2>
            Start from the library <span className="muted">A copy goes into workflows/</span>
          </h2>
          <div className="tiles">
            {flows.library.map(({ name, description, weight }) => (
              <button
                key={name}
                className="card stack"
                disabled={copy.isPending}
                onClick={() => copy.mutate(['/flows/copy', { name }])}
              >
                <span className="row">
                  <b className="grow">{name}</b>
                  <span className="count">{weight}</span>
                </span>
                <span className="muted">{description}</span>
              </button>
            ))}
          </div>
        </>
      )}
    </Page>
  );
}

/** Those with edits come first, also if they have never been saved. */
function ProjectFlows({ project, files }: FlowList): ReactNode {
  const [filter, setFilter] = useState('');
  const drafts = draftsIn(project).sort();
  const all = [...new Set([...drafts, ...files])];
  const shown = all.filter((path) => path.toLowerCase().includes(filter.trim().toLowerCase()));
  return (
    <>
      <div className="row">
        <h2 className="grow figures">
          In this project {all.length > FEW && <span className="muted">{all.length}</span>}
        </h2>
        {all.length > FEW && (
          <input
            size={14}
            type="search"
            aria-label="Filter the flows"
            placeholder="Filter"
            onChange={({ target }) => setFilter(target.value)}
          />
        )}
      </div>
      {shown.length === 0 ? (
        <p className="muted">
          {all.length > 0
            ? 'No flow has that in its path.'
            : 'No flow yet. Name a new one, or start from the library.'}
        </p>
      ) : (
        <div className="card flow-list">
          {shown.map((path) => (
            <a key={path} className="row" href={addressOf(path)}>
              <FileCode size={16} className="muted" />
              <span className="grow">{path}</span>
              {drafts.includes(path) && <span className="count">Not saved</span>}
            </a>
          ))}
        </div>
      )}
    </>
  );
}
