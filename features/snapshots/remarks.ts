import { existsSync } from 'node:fs';
import type { Findings } from './edits';
import { listed } from './errors';
import type { Workplace } from './run-files';
import { repositoryAt } from './store/listing';
import { shown } from './store/names';

const MOST_COMMITS = 100;

export interface Commit {
  id: string;
  subject: string;
}

/** What a person must know besides the changes themselves. */
export function remarksOn(findings: Findings | undefined, elsewhere: Workplace[]): string[] {
  const missed = findings?.missed.map(shown) ?? [];
  const worktrees = elsewhere.map(({ root }) => root);
  return [
    ...(missed.length > 0
      ? [
          `These changed too, but are hidden, too large or unreadable, so no snapshot has them:\n${listed(missed)}`,
        ]
      : []),
    ...(worktrees.length > 0
      ? [`It also changed worktrees that are not merged. For those, name a step:\n${listed(worktrees)}`]
      : []),
  ];
}

/** Those that the work made or brought in, newest first. A move back in history gives the commit that it went to. */
export async function commitsOf(findings: Findings | undefined): Promise<Commit[]> {
  if (!findings) return [];
  const { root, PATH } = findings.folder.site;
  const commits = new Map<string, string>();
  for (const { from, to } of findings.moves.toReversed().slice(0, MOST_COMMITS)) {
    const range = [`--max-count=${MOST_COMMITS}`, '--format=%s', to, ...(from ? [`^${from}`] : []), '--'];
    const listing = existsSync(root) ? (await repositoryAt(root, PATH, ['rev-list', ...range])).stdout : '';
    commits.set(to, '');
    for (const [, id = '', subject = ''] of listing.matchAll(/^commit (\w+)\n([^\n]*)\n/gm))
      commits.set(id, shown(subject));
  }
  return [...commits].map(([id, subject]) => ({ id, subject }));
}
