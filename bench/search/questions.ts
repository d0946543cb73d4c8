// semble's benchmark (https://github.com/MinishLab/semble, MIT), read from a checkout of it.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const TOP = 10;

type Target = string | { path: string; start_line?: number; end_line?: number };

export interface Question {
  query: string;
  relevant?: Target[];
  secondary?: Target[];
}

export interface Place {
  path: string;
  startLine?: number;
  endLine?: number;
}

export interface Repository {
  name: string;
  /** The folder that is searched. */
  root: string;
  half: 'tuning' | 'held-out';
  questions: Question[];
  /** The NDCG@10 that semble has published for it. */
  semble: number;
}

interface Listed {
  name: string;
  language: string;
  benchmark_root?: string | null;
}

/** Those that are in `checkouts`. Sorted by language and name, every second one of the whole list is held out. */
export function repositoriesOf(semble: string, checkouts: string): Repository[] {
  const read = <T>(...path: string[]): T =>
    JSON.parse(readFileSync(join(semble, 'benchmarks', ...path), 'utf8'));
  const results = readdirSync(join(semble, 'benchmarks', 'results')).find((name) =>
    /^semble-hybrid-/.test(name),
  );
  const published = read<{ repos: { repo: string; ndcg10: number }[] }>('results', results!).repos;
  const keyOf = ({ language, name }: Listed): string => `${language} ${name}`;
  return read<Listed[]>('repos.json')
    .sort((one, other) => (keyOf(one) < keyOf(other) ? -1 : 1))
    .map(({ name, benchmark_root }, at): Repository => ({
      name,
      root: join(checkouts, name, benchmark_root ?? ''),
      half: at % 2 === 0 ? 'tuning' : 'held-out',
      questions: read('annotations', `${name}.json`),
      semble: published.find(({ repo }) => repo === name)!.ndcg10,
    }))
    .filter(({ root }) => existsSync(root));
}

/** As semble counts it: each target gains once, at the first place that covers it. */
export function ndcg({ relevant = [], secondary = [] }: Question, places: Place[]): number {
  const targets = [...relevant, ...secondary];
  const ranks = new Set(
    targets.map((target) => places.slice(0, TOP).findIndex((place) => covers(place, target))),
  );
  ranks.delete(-1);
  const gain = (all: number[]): number => all.reduce((sum, rank) => sum + 1 / Math.log2(rank + 2), 0);
  return gain([...ranks]) / (gain([...targets.slice(0, TOP).keys()]) || 1);
}

function covers({ path, startLine = 1, endLine = Infinity }: Place, target: Target): boolean {
  const wanted = typeof target === 'string' ? { path: target } : target;
  const isSameFile = `/${path}`.endsWith(`/${wanted.path}`) || wanted.path.endsWith(`/${path}`);
  return isSameFile && endLine >= (wanted.start_line ?? 1) && startLine <= (wanted.end_line ?? Infinity);
}
