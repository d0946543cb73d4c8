import { FileCode, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { FlowList } from '../../shapes';
import { url, useAction, useApi } from '../data/api';
import { Page, Problem, submitted } from '../parts/basics';

const open = (path: string): void => void (location.hash = url`#/editor/${path}`);

export function FlowPicker(): ReactNode {
  const { data: flows, error } = useApi<FlowList>('/flows');
  const copy = useAction<{ path: string }>(({ path }) => open(path));
  const creator = (
    <form
      className="row"
      onSubmit={submitted(({ name = '' }) => open(`workflows/${name.trim().replace(/\.flow$/, '')}.flow`))}
    >
      <input name="name" aria-label="Name of the new flow" placeholder="Name of a new flow" required />
      <button className="primary">
        <Plus size={15} /> Create
      </button>
    </form>
  );
  return (
    <Page title="Editor" tools={creator}>
      <Problem error={copy.error ?? error} />
      <h2>In this project</h2>
      {flows?.files.length === 0 && (
        <p className="muted">No flow yet. Name a new one, or start from the library.</p>
      )}
      <div className="tiles">
        {flows?.files.map((path) => (
          <button key={path} className="card row" onClick={() => open(path)}>
            <FileCode size={16} className="muted" /> {path}
          </button>
        ))}
      </div>
      <h2>
        Start from the library <span className="muted">A copy goes into workflows/</span>
      </h2>
      <div className="tiles">
        {flows?.library.map(({ name, description, weight }) => (
          <button key={name} className="card stack" onClick={() => copy.mutate(['/flows/copy', { name }])}>
            <span className="row">
              <b className="grow">{name}</b>
              <span className="count">{weight}</span>
            </span>
            <span className="muted">{description}</span>
          </button>
        ))}
      </div>
    </Page>
  );
}
