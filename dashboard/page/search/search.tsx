import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Search as SearchIcon, SearchX } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { SearchResult } from '../../../features/search';
import { request, url } from '../data/api';
import { useRoute } from '../data/browser';
import { Empty, Problem, submitted } from '../parts/basics';
import { IndexState } from './index-state';
import { Preview } from './preview';

const MODES = { hybrid: 'Words and meaning', text: 'Words', semantic: 'Meaning' };
const LIMIT = 30;

/** The query and the mode are in the address, so Back and a reload keep them. */
export function Search(): ReactNode {
  const [, mode = 'hybrid', query = ''] = useRoute();
  const path = url`/search?query=${query}&mode=${mode}&limit=${LIMIT}`;
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: [path],
    queryFn: () => request<SearchResult>(path),
    enabled: query !== '',
    placeholderData: keepPreviousData,
  });
  const search = submitted((given) => {
    const address = url`#/search/${given.mode ?? mode}/${given.query?.trim() ?? ''}`;
    if (given.mode === mode && given.query?.trim() === query && query) void refetch();
    else location.hash = address;
  });
  const result = query && !error ? data : undefined;
  return (
    <div className="workspace search">
      <form key={path} className="bar row wrap" role="search" onSubmit={search}>
        <h1>Search</h1>
        <input
          className="grow"
          name="query"
          type="search"
          aria-label="Query"
          placeholder="A name, or what the code does"
          defaultValue={query}
          autoFocus
        />
        <select
          name="mode"
          aria-label="Mode"
          defaultValue={mode}
          onChange={({ target }) => target.form?.requestSubmit()}
        >
          {Object.entries(MODES).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
        <button className="primary">Search</button>
      </form>
      <IndexState isSearching={isFetching} notice={result?.notice} />
      <Problem error={error} />
      {result && result.hits.length > 0 && <Hits key={path} hits={result.hits} query={query} />}
      {result?.hits.length === 0 && !isFetching && (
        <Empty Icon={SearchX} title="Nothing was found">
          Ignored files, binaries and secrets are not searched.
        </Empty>
      )}
      {!query && (
        <Empty Icon={SearchIcon} title="Search this project's code">
          Try a name such as <code>parseConfig</code>, or words such as <code>retry a failed request</code>.
        </Empty>
      )}
    </div>
  );
}

function Hits({ hits, query }: Pick<SearchResult, 'hits'> & { query: string }): ReactNode {
  const [chosen, setChosen] = useState(0);
  const hit = hits[chosen];
  const move = (event: KeyboardEvent<HTMLElement>): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    event.currentTarget.querySelectorAll('button')[chosen + step]?.focus();
  };
  return (
    <div className="found">
      <ol aria-label="Results" onKeyDown={move}>
        {hits.map(({ path, startLine, symbol }, index) => (
          <li key={`${path}:${startLine}`}>
            <button
              aria-current={index === chosen}
              onFocus={() => setChosen(index)}
              onClick={() => setChosen(index)}
            >
              <b>{symbol ?? path.split('/').at(-1)}</b>
              <span className="muted">
                {path}:{startLine}
              </span>
            </button>
          </li>
        ))}
      </ol>
      {hit && <Preview hit={hit} query={query} />}
    </div>
  );
}
