import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AddedEndpoint, StoredEndpoint } from '../../../../project/agents/endpoints';
import type { AgentInfo } from '../../../../project/agents/list';
import { url, useAction, useApi } from '../../data/api';
import { Loading, Mark, Page, Problem } from '../../parts/basics';
import { EndpointForm } from './endpoint-form';

const KINDS: Record<AgentInfo['kind'], string> = {
  endpoint: 'Endpoints',
  'built-in': 'Built in',
  program: 'Programs',
  file: 'Agent files',
};

export function Agents(): ReactNode {
  const { data: agents, error } = useApi<AgentInfo[]>('/agents');
  const { data: endpoints } = useApi<StoredEndpoint[]>('/agents/endpoints');
  const [form, setForm] = useState<{ endpoint?: StoredEndpoint }>();
  const [saved, setSaved] = useState<AddedEndpoint>();
  const open = (endpoint?: StoredEndpoint): void => {
    setSaved(undefined);
    setForm({ endpoint });
  };
  const add = (
    <button onClick={() => open()}>
      <Plus size={15} /> Add an endpoint
    </button>
  );
  return (
    <Page title="Agents" tools={add}>
      <Problem error={error} />
      {!agents && !error && <Loading what="agents" />}
      {saved && endpoints?.some(({ name }) => name === saved.name) && (
        <p className="muted" role="status">
          Saved in <code>{saved.file}</code>. In a flow: <code>{saved.name}:"your task"</code>
        </p>
      )}
      {Object.entries(KINDS).map(([kind, title]) => {
        const own = agents?.filter((agent) => agent.kind === kind) ?? [];
        return (
          own.length > 0 && (
            <section key={kind} className="stack" aria-label={title}>
              <h2>{title}</h2>
              <ul className="card entries">
                {own.map((agent) => {
                  const endpoint = kind === 'endpoint' && endpoints?.find(({ name }) => name === agent.name);
                  return (
                    <Agent key={agent.name} agent={agent}>
                      {endpoint && <EndpointActions endpoint={endpoint} edit={() => open(endpoint)} />}
                    </Agent>
                  );
                })}
              </ul>
            </section>
          )
        );
      })}
      {form && <EndpointForm endpoint={form.endpoint} onSaved={setSaved} close={() => setForm(undefined)} />}
    </Page>
  );
}

function Agent({ agent, children }: { agent: AgentInfo; children: ReactNode }): ReactNode {
  const { name, description, model, available, problem, warning, readOnly } = agent;
  return (
    <li className="agent">
      <b>
        <Mark status={available ? 'ready' : 'unavailable'} /> {name}
      </b>
      <div>
        {[description, model, readOnly && 'only reads'].filter(Boolean).join(' · ')}
        <div className="muted">{withCode(problem ?? warning ?? '')}</div>
      </div>
      {children}
    </li>
  );
}

/** Messages put names in backticks. */
function withCode(message: string): ReactNode {
  return message
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

function EndpointActions({
  endpoint: { name, file },
  edit,
}: {
  endpoint: StoredEndpoint;
  edit: () => void;
}): ReactNode {
  const removal = useAction();
  const remove = (): void => {
    if (confirm(`Remove ${name} from ${file}? Flows that use it will stop working.`))
      removal.mutate([url`/agents/endpoints/${name}/remove`]);
  };
  return (
    <>
      <div className="row">
        <button onClick={edit}>Edit</button>
        <button className="quiet danger" disabled={removal.isPending} onClick={remove}>
          Remove
        </button>
      </div>
      <Problem error={removal.error} />
    </>
  );
}
