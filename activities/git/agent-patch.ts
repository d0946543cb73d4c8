import { join } from 'node:path';
import { readLimits } from '../../project/limits/read';
import { ANTHROPIC } from '../../project/models';
import { hidingLines } from '../../protocol/text';
import { lastingHome } from '../../storage/ephemeral';
import type { ActivityContext } from '../context';
import { PathRules } from '../limits/paths';
import { isWithin, realPath } from '../sandbox/paths';
import { Policy } from '../sandbox/policy';

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** A patch of the step's worktree for an agent to read, without the secrets that `mask` would not find in it. */
export function patchForAgents(activity: ActivityContext, patch: string): string {
  const hideLines = hidingLines(activity.unseal(activity.context.secrets));
  return hideLines(withoutClosedFiles(patch, closedFilesIn(activity)));
}

/** A file that agents may not read keeps only its header. */
function withoutClosedFiles(patch: string, isClosed: (name: string) => boolean): string {
  // A line of a file always has a sign or a space before it, so it cannot pass for a header.
  return patch
    .split(/(?<=\n)(?=diff --git )/)
    .map((section) => {
      const [header = ''] = section.split('\n@@', 1);
      if (header === section || !namesIn(header).some(isClosed)) return section;
      // What follows the hunks may name a submodule, or say that the patch is cut.
      const rest = section.slice(header.length).replace(/\n[-+ @\\][^\n]*/g, '');
      return `${header}\n(Agents may not read this file.)${rest}`;
    })
    .join('');
}

/** Old and new. Each is given with and without its first folder, since a setting of git can leave out `a/` and `b/`. */
function namesIn(header: string): string[] {
  return header
    .split('\n')
    .filter((line) => /^(---|\+\+\+) (?!\/dev\/null$)/.test(line))
    .map((line) => unquoted(line.slice(4).replace(/\t$/, '')))
    .flatMap((name) => [name, name.slice(name.indexOf('/') + 1)]);
}

/** Git writes an unusual name as C writes its bytes. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}

/** A test for names from the top of the worktree. */
function closedFilesIn({ context, home, variables }: ActivityContext): (name: string) => boolean {
  const [cwd, project] = [realPath(context.cwd), realPath(context.project)];
  const { deny, ask, places } = readLimits(
    { runner: ANTHROPIC, readOnly: true },
    { cwd, project, variables, isInWorktree: true },
  );
  const rules = [deny, ask].map((list) => new PathRules(list, places));
  const policyAt = (folder: string): Policy =>
    new Policy({
      cwd: folder,
      project,
      tenutoHome: lastingHome(home.path),
      scratch: home.scratch('none'),
      readOnly: true,
      variables,
      allow: { read: [], write: [] },
    });
  const [inside, around] = [policyAt(cwd), policyAt(places.top)];
  return (name) => {
    const path = join(places.top, name);
    const policy = isWithin(path, cwd) ? inside : around;
    return policy.accessTo(path) === 'none' || rules.some((list) => list.at(path, 'read'));
  };
}
