import { z } from 'zod';
import type { EventFilter } from '../../dsl/triggers/trigger';
import { UsageError } from '../../project/errors';
import { Git, GitError } from '../../storage/git/git';
import type { Source, SourceEvent, SourceSite } from './source';

const LOCAL_POLL_MS = 1000;
const REMOTE_POLL_MS = 10_000;
const LIST_MS = 30_000;
const FETCH_MS = 10 * 60_000;

type Filter = Extract<EventFilter, { source: 'push' }>;

const sideSchema = z.object({
  /** Empty while there is no such branch. Absent until it has been seen. */
  tip: z.string().optional(),
  /** Where its last move led. */
  movedTo: z.string().optional(),
});

const cursorSchema = z.object({
  local: sideSchema,
  remote: sideSchema,
  /** So that a branch which goes back and forth gives a new id each time. */
  moves: z.number(),
  askedAt: z.number(),
  remoteProblem: z.string().optional(),
});

type Cursor = z.infer<typeof cursorSchema>;

/** A branch in this repository, on a remote, or in both places. */
interface Branch {
  git: Git;
  name: string;
  isLocal: boolean;
  remote?: string;
}

export const push: Source<Filter, Cursor> = {
  polling: {
    cursor: cursorSchema,
    async begin(site) {
      if ((await new Git(site.cwd, site.variables).attempt(['rev-parse', '--git-dir'])).code !== 0)
        throw new UsageError(`${site.cwd} is not in a git repository, so it has no branch to watch`);
      return (await look(site, { local: {}, remote: {}, moves: 0, askedAt: 0 })).cursor;
    },
    async poll(site, before) {
      const { events, cursor } = await look(site, before);
      const isMissing = !cursor.local.tip && !cursor.remote.tip;
      const warning =
        cursor.remoteProblem ?? (isMissing ? `there is no branch ${site.on.branch} yet` : undefined);
      return { events, cursor, warning, waitMs: LOCAL_POLL_MS };
    },
  },
  // A run's commits name the branches whose moves led to them, so a loop shows by whatever way they come back.
  async beforeRun(site, { note }) {
    const causes = [...z.array(z.string()).default([]).parse(note), markOf(await branchOf(site))];
    return { GIT_COMMITTER_NAME: `Tenuto (on ${[...new Set(causes)].join(', ')})` };
  },
};

/** Git drops these from a committer's name. */
function markOf({ name }: Branch): string {
  return name.replace(/[<>]/g, '');
}

async function branchOf({ on, cwd, variables }: SourceSite<Filter>): Promise<Branch> {
  const git = new Git(cwd, variables);
  const settings = new Map(await git.settings(String.raw`^(remote\..*\.url|branch\..*\.remote)$`));
  const isRemote = (name: string | undefined): boolean => settings.has(`remote.${name}.url`);
  const [first = '', ...rest] = on.branch.split('/');
  if (rest.length > 0 && isRemote(first)) return { git, name: rest.join('/'), isLocal: false, remote: first };
  const name = on.branch.replace(/^refs\/heads\//, '');
  return {
    git,
    name,
    isLocal: true,
    remote: [settings.get(`branch.${name}.remote`), 'origin'].find(isRemote),
  };
}

async function look(
  site: SourceSite<Filter>,
  before: Cursor,
): Promise<{ events: SourceEvent[]; cursor: Cursor }> {
  const branch = await branchOf(site);
  const cursor = structuredClone(before);
  const events: SourceEvent[] = [];

  async function see(side: 'local' | 'remote', tip: string): Promise<void> {
    const from = cursor[side].tip;
    if (from === undefined || tip === '' || tip === from) return void (cursor[side].tip = tip);
    if (side === 'remote') await fetchCommit(branch, tip);
    const move = { from, to: tip, remote: side === 'remote' ? branch.remote : undefined };
    const known = cursor[side === 'local' ? 'remote' : 'local'].movedTo;
    const causes = await causesOf(branch, move, known);
    if (!causes.includes(markOf(branch)) && !(await onlyCatchesUp(branch, move, known)))
      events.push({ ...(await eventOf(branch, move, `${site.since} ${++cursor.moves}`)), note: causes });
    cursor[side] = { tip, movedTo: tip };
  }

  if (branch.isLocal) await see('local', await localTip(branch));
  if (branch.remote === undefined) delete cursor.remoteProblem;
  else if (Math.abs(Date.now() - cursor.askedAt) >= REMOTE_POLL_MS) {
    try {
      await see('remote', await remoteTip(branch));
      delete cursor.remoteProblem;
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      cursor.remoteProblem = `${branch.remote} cannot be read: ${error.message}`;
    }
    cursor.askedAt = Date.now();
  }
  return { events, cursor };
}

/** It throws if git fails. A branch that seemed gone would otherwise seem new afterwards. */
async function localTip({ git, name }: Branch): Promise<string> {
  return tipIn(
    await git.run(['for-each-ref', '--format=%(objectname)\t%(refname)', `refs/heads/${name}`]),
    name,
  );
}

async function remoteTip({ git, name, remote = '' }: Branch): Promise<string> {
  return tipIn(
    await git.run(['ls-remote', '--heads', '--', remote, `refs/heads/${name}`], { timeoutMs: LIST_MS }),
    name,
  );
}

function tipIn(refs: string, name: string): string {
  const lines = refs.split('\n').map((line) => line.split('\t'));
  return lines.find(([, ref]) => ref === `refs/heads/${name}`)?.[0] ?? '';
}

/** No ref changes. A moved `origin/main` would take away what `git push --force-with-lease` protects. */
async function fetchCommit({ git, name, remote = '' }: Branch, commit: string): Promise<void> {
  if (await git.resolve(commit)) return;
  const quietly = ['--quiet', '--no-tags', '--no-prune', '--no-write-fetch-head', '--refmap='];
  await git.run(['fetch', ...quietly, '--', remote, `refs/heads/${name}`], { timeoutMs: FETCH_MS });
}

interface Move {
  from: string;
  to: string;
  remote?: string;
}

/** A push or a pull of commits that the other side's move has brought already. */
async function onlyCatchesUp({ git }: Branch, { from, to, remote }: Move, known?: string): Promise<boolean> {
  if (known === undefined || !(await git.contains(known, to))) return false;
  return from === '' || (remote !== undefined && to === known) || git.contains(to, from);
}

/** The branches whose runs led to every commit of the move. None if a person made one. */
async function causesOf(branch: Branch, { from, to }: Move, known?: string): Promise<string[]> {
  const range = from === '' ? ['--max-count=1', to] : [to, '--not', from, ...(known ? [known] : [])];
  const { stdout } = await branch.git.attempt(['log', '--format=%cn', ...range, '--']);
  const committers = stdout.split('\n').filter(Boolean);
  const [first = [], ...rest] = committers.map(
    (name) => /^Tenuto \(on (.+)\)$/.exec(name)?.[1]?.split(', ') ?? [],
  );
  return first.filter((cause) => rest.every((causes) => causes.includes(cause)));
}

async function eventOf(
  { git, name }: Branch,
  { from, to, remote = '' }: Move,
  id: string,
): Promise<SourceEvent> {
  const [author = '', message = ''] = (
    await git.run(['log', '--max-count=1', '--format=%an%x00%B', to, '--'])
  ).split('\0');
  return { id, data: { branch: name, commit: to, before: from, remote, author, message: message.trimEnd() } };
}
