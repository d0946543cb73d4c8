import { History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ago, cost, duration, statusWord } from '../../../display/words';
import type { RunSummary } from '../../../index';
import { RUN_STATUSES } from '../../../protocol/run';
import type { Overview } from '../../shapes';
import { useApi } from '../data/api';
import { folderName, useNow } from '../data/browser';
import { Empty, Page, Problem, RunLink, Status, Table } from '../parts/basics';

const PAGE = 200;
const FILTERS = { project: 'All projects', flow: 'All flows', status: 'Any status' };

type Filter = Partial<Record<keyof typeof FILTERS, string>>;

export function RunHistory({ live }: { live: Overview['runs'] }): ReactNode {
  const [filter, setFilter] = useState<Filter>({});
  const [limit, setLimit] = useState(PAGE);
  const given = Object.entries(filter).filter(([, value]) => value) as [keyof Filter, string][];
  const { data: all = [] } = useApi<RunSummary[]>(`/runs?limit=${limit}`, 10_000);
  const { data: found, error } = useApi<RunSummary[]>(
    `/runs?${new URLSearchParams([['limit', String(limit)], ...given]).toString()}`,
    10_000,
  );
  const runs = [...new Map([...(found ?? []), ...live].map((run) => [run.id, run])).values()]
    .filter((run) => given.every(([key, value]) => run[key] === value))
    .sort((left, right) => right.startedAt.localeCompare(left.startedAt));
  const selects = (Object.keys(FILTERS) as (keyof Filter)[]).map((key) => (
    <select
      key={key}
      aria-label={key}
      onChange={({ target }) => setFilter({ ...filter, [key]: target.value })}
    >
      <option value="">{FILTERS[key]}</option>
      {(key === 'status' ? RUN_STATUSES : [...new Set([...all, ...live].map((run) => run[key]))].sort()).map(
        (value) => (
          <option key={value} value={value}>
            {folderName(value)}
          </option>
        ),
      )}
    </select>
  ));
  return (
    <Page title="Runs" tools={selects}>
      <Problem error={error} />
      {runs.length > 0 && <RunTable runs={runs} />}
      {found && runs.length === 0 && (
        <Empty Icon={History} title={given.length > 0 ? 'No run fits these filters' : 'No runs yet'}>
          Start one with <code>tenuto run</code>, or in the <a href="#/editor">editor</a>.
        </Empty>
      )}
      {found?.length === limit && <button onClick={() => setLimit(limit + PAGE)}>Show older runs</button>}
    </Page>
  );
}

export function RunTable({ runs }: { runs: Overview['runs'] }): ReactNode {
  const now = useNow();
  return (
    <Table heads={['Run', 'Status', 'Project', 'Started', 'Took', 'Cost']}>
      {runs.map(({ id, project, startedAt, endedAt, usage, error, queue, ...run }) => (
        <tr key={id}>
          <td>
            <RunLink id={id} />
          </td>
          <td title={error?.message}>
            <Status status={queue ? `${queue.place}. in ${queue.name}` : statusWord(run)} />
          </td>
          <td title={project}>{folderName(project)}</td>
          <td>{ago(startedAt)}</td>
          <td>{duration((endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt))}</td>
          <td>{cost(usage.costUsd)}</td>
        </tr>
      ))}
    </Table>
  );
}
