import type { ReactNode } from 'react';
import { counted } from '../../../display/words';
import type { IndexStatus } from '../../../features/search';
import { useApi } from '../data/api';
import { Mark } from '../parts/basics';

export function IndexState({ isSearching, notice }: { isSearching: boolean; notice?: string }): ReactNode {
  const { data: status } = useApi<IndexStatus>('/search/index', isSearching ? 500 : 2000);
  return (
    <p className="index-state muted" role="status">
      {(isSearching || status?.isWorking) && <Mark status="running" />} {status && stateOf(status)} {notice}
    </p>
  );
}

function stateOf({ path, files, embedded, bytes, model }: IndexStatus): string {
  if (!path) return 'The first search makes the index.';
  const size = `The index has ${counted(files, 'file')}, in ${(bytes / 1e6).toFixed(1)} MB.`;
  return model.state === 'ready' ? `${size} ${embedded === files ? 'All' : embedded} are embedded.` : size;
}
