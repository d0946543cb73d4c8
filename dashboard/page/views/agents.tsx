import type { ReactNode } from 'react';
import type { AddedEndpoint } from '../../../project/agents/endpoints';
import type { AgentInfo } from '../../../project/agents/list';
import { useAction, useApi } from '../data/api';
import { Field, Mark, Page, Problem, submitted, Table } from '../parts/basics';

export function Agents(): ReactNode {
  const { data: agents, error } = useApi<AgentInfo[]>('/agents');
  const add = useAction<AddedEndpoint>();
  const register = submitted((values) =>
    add.mutate(['/agents', Object.fromEntries(Object.entries(values).filter(([, value]) => value))]),
  );
  return (
    <Page title="Agents">
      <Problem error={error} />
      <Table heads={['Name', 'Kind', 'About']}>
        {agents?.map(({ name, kind, description, available, problem, warning, readOnly }) => (
          <tr key={name}>
            <td>
              <Mark status={available ? 'passed' : 'cancelled'} /> <b>{name}</b>
            </td>
            <td>
              {kind}
              {readOnly && ', only reads'}
            </td>
            <td className="wide">
              {kind === 'program' && problem ? '' : description}
              <div className="muted">{problem ?? warning}</div>
            </td>
          </tr>
        ))}
      </Table>
      <form className="card stack" onSubmit={register}>
        <h2>Register an endpoint</h2>
        <p className="muted">
          Any service that speaks OpenAI's chat completions. Its name then works as a step.
        </p>
        <div className="fields">
          <Field label="Name">
            <input name="name" required placeholder="local" />
          </Field>
          <Field label="URL">
            <input name="url" type="url" required placeholder="http://localhost:11434/v1" />
          </Field>
          <Field label="Model">
            <input name="model" />
          </Field>
          <Field label="The variable that holds its key">
            <input name="keyVariable" placeholder="MY_API_KEY" />
          </Field>
        </div>
        <div className="row">
          <button className="primary">Register</button>
          <span className="muted" role="status">
            {add.data && [`Saved in ${add.data.file}.`, ...add.data.warnings].join(' ')}
          </span>
        </div>
        <Problem error={add.error} />
      </form>
    </Page>
  );
}
