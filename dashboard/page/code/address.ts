import { useRoute } from '../data/browser';

/** All that the Code screen shows follows from this, so an address can be shared, and Back works. */
export interface CodeState {
  open: string[];
  more: string[];
  chosen?: string;
  focus?: string;
  run?: string;
}

export function queryOf({ open = [], more = [], ...single }: Partial<CodeState>): string {
  const pairs = [
    ...Object.entries(single).filter(([, value]) => value),
    ...open.map((id) => ['open', id]),
    ...more.map((id) => ['more', id]),
  ];
  return new URLSearchParams(pairs).toString().replaceAll('%2F', '/').replaceAll('%3A', ':');
}

export const codeAddress = (state: Partial<CodeState>): string => `#/code/?${queryOf(state)}`;

export function useCodeState(): [CodeState, (change: Partial<CodeState>) => void] {
  useRoute();
  const query = new URLSearchParams(location.hash.replace(/^[^?]*/, ''));
  const [chosen, focus, run] = ['chosen', 'focus', 'run'].map((name) => query.get(name) ?? undefined);
  const state = { run, focus, chosen, open: query.getAll('open'), more: query.getAll('more') };
  return [state, (change) => void (location.hash = codeAddress({ ...state, ...change }))];
}
