import { existsSync } from 'node:fs';
import type { Findings } from './edits';
import { listed } from './errors';
import type { RunFiles, Workplace } from './run-files';
import { repositoryAt } from './store/listing';
import { shown } from './store/names';

const MOST_COMMITS = 100;

export interface Commit {
  id: string;
  subject: string;
}

/** What a person must know besides the changes themselves. */
export function remarksOn(
  files: RunFiles,
  findings: Findings | undefined,
  elsewhere: Workplace[] = [],
): string[] {
  const remarks: string[] = [];
  const branch = findings && files.branchAt(findings.folder);
  if (branch && findings.edits.length > 0)
    remarks.push(`These changes were made in the worktree of ${branch}.`);
  if (findings?.missed.length) {
    const names = listed(findings.missed.map(shown));
    remarks.push(
      `These changed too, but are hidden, too large or unreadable, so no snapshot has them:\n${names}`,
    );
  }
  if (elsewhere.length > 0) {
    const roots = listed(elsewhere.map(({ root }) => root));
    remarks.push(`It also changed worktrees that are not merged. For those, name a step:\n${roots}`);
  }
  return remarks;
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
