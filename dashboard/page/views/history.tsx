import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { ago, cost, duration, ordinal, statusWord } from '../../../display/words';
import type { RunSummary } from '../../../index';
import { RUN_STATUSES } from '../../../protocol/run';
import type { Overview } from '../../shapes';
import { request, useApi } from '../data/api';
import { addressWith, folderName, useKeptScroll, useNow, useParameters } from '../data/browser';
import { Empty, Loading, Page, Problem, RunLink, Status, Table } from '../parts/basics';

const PAGE = 200;
const POLL_MS = 10_000;
const FILTERS = { project: 'All projects', flow: 'All flows', status: 'Any status' };

type Filter = keyof typeof FILTERS;

const FILTER_NAMES = Object.keys(FILTERS) as Filter[];

/** The filters, the length of the list and its scroll position are in the address, so Back and a reload keep them. */
export function RunHistory({ live }: { live: Overview['runs'] }): ReactNode {
  const parameters = useParameters();
  const limit = Number(parameters.get('limit')) || PAGE;
  const given = FILTER_NAMES.map((name): [Filter, string] => [name, parameters.get(name) ?? '']).filter(
    ([, value]) => value,
  );
  const path = `/runs?${new URLSearchParams([['limit', String(limit)], ...given]).toString()}`;
  const { data: all = [] } = useApi<RunSummary[]>(`/runs?limit=${limit}`, POLL_MS);
  const {
    data: found,
    error,
    isPlaceholderData: isBehind,
  } = useQuery({
    queryKey: [path],
    queryFn: () => request<RunSummary[]>(path),
    refetchInterval: POLL_MS,
    placeholderData: keepPreviousData,
  });
  useKeptScroll(found && !isBehind ? path : undefined);
  const runs = [...new Map([...(found ?? []), ...live].map((run) => [run.id, run])).values()]
    .filter((run) => given.every(([name, value]) => run[name] === value))
    .sort((left, right) => right.startedAt.localeCompare(left.startedAt));
  const selects = FILTER_NAMES.map((name) => (
    <FilterSelect key={name} name={name} value={parameters.get(name) ?? ''} runs={[...all, ...live]} />
  ));
  const isLoading = !error && (!found || isBehind);
  return (
    <Page title="Runs" tools={<div className="row filters">{selects}</div>}>
      <Problem error={error} />
      {found && runs.length > 0 && <RunTable runs={runs} />}
      {isLoading && <Loading what="runs" />}
      {found && !isLoading && runs.length === 0 && <NoRuns isFiltered={given.length > 0} />}
      {!isLoading && found?.length === limit && (
        <button className="more" onClick={() => location.replace(addressWith({ limit: limit + PAGE }))}>
          Show older runs
        </button>
      )}
    </Page>
  );
}

function FilterSelect({ name, value, runs }: { name: Filter; value: string; runs: RunSummary[] }): ReactNode {
  const known = name === 'status' ? RUN_STATUSES : runs.map((run) => run[name]).sort();
  const choices = [...new Set([...known, value])].filter(Boolean);
  // Two projects may have folders of one name.
  const labelOf = (choice: string): string =>
    choices.filter((other) => folderName(other) === folderName(choice)).length > 1
      ? choice
      : folderName(choice);
  return (
    <select
      aria-label={name}
      value={value}
      onChange={({ target }) => (location.hash = addressWith({ [name]: target.value, top: 0, limit: 0 }))}
    >
      <option value="">{FILTERS[name]}</option>
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {name === 'project' ? labelOf(choice) : choice}
        </option>
      ))}
    </select>
  );
}

function NoRuns({ isFiltered }: { isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <Empty Icon={History} title="No run fits these filters">
      <a href="#/runs">Show all runs</a>
    </Empty>
  ) : (
    <Empty Icon={History} title="No runs yet">
      Start one with <code>tenuto run</code>, or in the <a href="#/editor">editor</a>.
    </Empty>
  );
}

export function RunTable({ runs }: { runs: Overview['runs'] }): ReactNode {
  const now = useNow();
  return (
    <Table className="runs" heads={['Run', 'Status', 'Project', 'Started', 'Took', 'Cost']}>
      {runs.map(({ id, project, startedAt, endedAt, keptMs = 0, usage, error, queue, ...run }) => (
        <tr key={id}>
          <td>
            <RunLink id={id} />
          </td>
          <td title={error?.message}>
            <Status status={queue ? `${ordinal(queue.place)} in ${queue.name}` : statusWord(run)} />
          </td>
          <td title={project}>{folderName(project)}</td>
          <td title={new Date(startedAt).toLocaleString()}>{ago(startedAt)}</td>
          <td>{duration(keptMs + (endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt))}</td>
          <td>{cost(usage.costUsd)}</td>
        </tr>
      ))}
    </Table>
  );
}
