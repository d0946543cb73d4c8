// How well search ranks, beside semble and ripgrep. docs/search.md says how to run it.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { CodeIndex, MODES, type SearchMode } from '../../dist/features/search';
import { ndcg, type Place, type Question, type Repository, repositoriesOf, TOP } from './questions';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    half: { type: 'string', default: 'held-out' },
    modes: { type: 'string', default: MODES.join() },
    only: { type: 'string' },
  },
});
const modes = values.modes.split(',') as SearchMode[];

function mean(figures: number[]): number {
  return figures.reduce((sum, figure) => sum + figure, 0) / figures.length;
}

/** The files with the most lines that hold the query as it is written. */
function ripgrep(root: string, query: string): Place[] {
  const options = ['--count', '--ignore-case', '--hidden', '--glob=!.git', '--fixed-strings', '--sort=path'];
  const { stdout } = spawnSync(rgPath, [...options, '--', query, '.'], { cwd: root, encoding: 'utf8' });
  return [...stdout.matchAll(/^\.\/(.*):(\d+)$/gm)]
    .sort((one, other) => Number(other[2]) - Number(one[2]))
    .map(([, path]) => ({ path: path! }));
}

async function scoresOf({ root, questions, semble }: Repository, homePath: string): Promise<number[]> {
  const place = {
    project: root,
    homePath,
    variables: { ...process.env } as Record<string, string>,
    settings: {},
  };
  const index = new CodeIndex(place, { background: false });
  if (modes.some((mode) => mode !== 'text')) await index.build();
  async function score(question: Question, mode: SearchMode): Promise<number> {
    const { hits, notice } = await index.search(question.query, { mode, limit: TOP });
    if (notice) throw new Error(notice);
    return ndcg(question, hits);
  }
  const scores = [];
  for (const mode of modes) scores.push(mean(await Promise.all(questions.map((one) => score(one, mode)))));
  await index.close();
  return [...scores, semble, mean(questions.map((one) => ndcg(one, ripgrep(root, one.query))))];
}

async function main(): Promise<void> {
  if (positionals.length !== 3)
    throw new Error('give the checkout of semble, the folder of repositories and a home');
  const [semble, checkouts, homePath] = positionals.map((path) => resolve(path)) as [string, string, string];
  const chosen = repositoriesOf(semble, checkouts).filter(
    ({ name, half }) => half === values.half && (values.only?.split(',').includes(name) ?? true),
  );
  const printRow = (label: string, scores: number[]): void =>
    console.log(`| ${[label, ...scores.map((score) => score.toFixed(3))].join(' | ')} |`);
  const head = ['NDCG@10', ...modes, 'semble, as published', 'ripgrep'];
  console.log(`| ${head.join(' | ')} |\n${'| --- '.repeat(head.length)}|`);
  const rows: number[][] = [];
  for (const repository of chosen) {
    rows.push(await scoresOf(repository, homePath));
    printRow(repository.name, rows.at(-1)!);
  }
  printRow(
    `Mean of ${chosen.length}, with ${chosen.flatMap(({ questions }) => questions).length} queries`,
    head.slice(1).map((_, column) => mean(rows.map((row) => row[column]!))),
  );
}

void main();
