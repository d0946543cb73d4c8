import { mkdirSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { ForkBounds } from '../../activities/git/fork-bounds';
import { realPath } from '../../activities/sandbox/paths';
import { newRunId } from '../../client/ids';
import { prepareRestart, type Restart, type ResumeOptions } from '../../client/resume';
import type { RunHandle } from '../../client/run-handle';
import { checkStart, startRun } from '../../client/start';
import type { CompiledFlow } from '../../dsl/compiled-flow';
import { walk } from '../../dsl/walk';
import { TenutoError, UsageError } from '../../project/errors';
import { compileSource, type FlowSource } from '../../project/flows';
import { NO_USAGE } from '../../protocol/usage';
import { Git, GitError } from '../../storage/git/git';
import { ensureWorktree } from '../../storage/git/open-worktree';
import { Repository } from '../../storage/git/repository';
import { ConflictError } from './errors';
import { type Origin, originOf } from './fork-origin';
import { reopensBest } from './reopened-best';
import { Restore } from './restore';
import type { RunFiles } from './run-files';
import type { Folder } from './store/folder';
import { gitFolderIn } from './store/listing';
import { isSame } from './store/objects';

/** Any other operation may change a plan, a flow or a run of the first run's project. */
const HARMLESS_OPERATIONS = ['tenuto:team', 'tenuto:readable-diff'];

export interface ForkOptions extends Omit<ResumeOptions, 'from' | 'skip' | 'keepFiles'> {
  /** A step's id, name or capture. The fork runs it again, and all that came after it. */
  from: string;
  /** An edited version of the run's flow. */
  flow?: FlowSource;
}

export interface Fork {
  run: RunHandle;
  /** The root of its worktree. */
  folder: string;
  /** Null if the run was in no repository. */
  branch: string | null;
}

export async function forkRun(files: RunFiles, { flow, ...options }: ForkOptions): Promise<Fork> {
  const { engine, handle, info } = files;
  const edited = flow === undefined ? undefined : compileSource(flow, engine.workspace);
  const restart = await prepareRestart(engine, engine.workspace, handle, info, { ...options, edited });
  const id = newRunId(restart.flow.name);
  const starting = { ...restart.options, id, queue: undefined };
  checkStart(engine, restart.workspace, restart.flow, starting);
  refuseOperations(restart.flow);
  refuseSharedWorktrees(files, restart, edited !== undefined || Object.keys(options.params ?? {}).length > 0);

  const origin = await originOf(files, restart);
  const { folder, branch, remove } = await makeWorktree(files, origin, id);
  try {
    await fill(files.folderAt(folder), folder, origin);
    const cwd = join(folder, relative(origin.site.root, restart.workspace.cwd));
    mkdirSync(cwd, { recursive: true });
    const { ledger, journal } = restart.resumed;
    const resumed = { ledger: { ...ledger, usage: NO_USAGE }, journal, earlierSpools: [] };
    const workspace = restart.workspace.at(cwd, restart.workspace.project);
    return { run: await startRun(engine, workspace, restart.flow, starting, resumed), folder, branch };
  } catch (error) {
    // After any other failure, the run may have started all the same.
    if (error instanceof UsageError || error instanceof ConflictError) await remove();
    throw error;
  }
}

function refuseOperations({ name, body }: CompiledFlow): void {
  for (const node of walk(body))
    if (node.kind === 'operation' && !HARMLESS_OPERATIONS.includes(node.name))
      throw new UsageError(
        `${name} cannot be forked, since its step ${node.name} works on the project itself. Use \`resume --from\``,
      );
}

/** A `worktree` block that is kept names the first run's worktree. `ForkBounds` stops a fork there, but only once it has started. */
function refuseSharedWorktrees(
  { run }: RunFiles,
  { flow, resumed, again }: Restart,
  isChanged: boolean,
): void {
  const { earlier } = resumed.journal;
  const unfinished = [...again, ...earlier.filter(({ result }) => result === undefined)];
  if (reopensBest(flow, earlier, unfinished))
    throw new UsageError(
      `the fork would merge a worktree of ${run.id}. Fork from a step before the \`best\` block`,
    );
  const block = earlier.find(
    ({ effect, result }) =>
      effect === 'worktree' &&
      (isChanged ||
        unfinished.some(({ slot }) =>
          slot?.endsWith(` ${(result as { output?: { branch?: string } })?.output?.branch}`),
        )),
  );
  if (block)
    throw new UsageError(
      `the fork would work in a worktree of ${run.id}. Fork from that block or earlier: --from ${block.id}`,
    );
}

/** With no commit to start from, it is a plain folder. */
async function makeWorktree(
  { engine, run }: RunFiles,
  { site, head }: Origin,
  id: string,
): Promise<Pick<Fork, 'folder' | 'branch'> & { remove: () => Promise<void> }> {
  const parent = join(realpathSync(engine.home.path), 'worktrees');
  if (!head || !gitFolderIn(site.root)) {
    const folder = join(parent, id);
    mkdirSync(folder, { recursive: true });
    return { folder, branch: null, remove: () => rm(folder, { recursive: true, force: true }) };
  }
  const variables = { ...engine.workspace.variables, PATH: site.PATH };
  const branch = `tenuto/${id}`;
  try {
    if (!(await new Git(site.root, variables).resolve(head)))
      throw new GitError(`the commit ${head.slice(0, 8)}, which was checked out then, is gone`);
    const repository = await Repository.around(site.root, variables);
    const standsFor =
      ForkBounds.of(repository, run.id)?.fork.standsFor ?? (await branchWith(repository.git, head));
    await ForkBounds.record(repository, id, { branch, standsFor });
    const worktree = await ensureWorktree(repository, branch, head, parent);
    return { folder: realPath(worktree.state.path), branch, remove: () => worktree.remove(head) };
  } catch (error) {
    throw error instanceof GitError ? new TenutoError(error.message) : error;
  }
}

/** The checked-out branch, unless the person has since switched to one that lacks the commit. */
async function branchWith(git: Git, commit: string): Promise<string | undefined> {
  return (await git.resolve('HEAD')) && (await git.contains('HEAD', commit)) ? git.branch() : undefined;
}

/** Makes the files of a new worktree those of the origin. What no snapshot holds stays as git checked it out. */
function fill(folder: Folder, root: string, { site, snapshot, files }: Origin): Promise<void> {
  return folder.locked(async () => {
    await folder.settle({ ...site, root });
    const present = await folder.snapshotAt(await folder.mark()).files(folder.objects);
    const names = [...new Set([...present.keys(), ...files.keys()])];
    const changes = names
      .map((name) => ({ name, before: present.get(name), after: files.get(name) }))
      .filter(({ name, before, after }) => !isSame(before, after) && (after ?? !snapshot.mayLack(name)));
    await new Restore(root, changes).apply(folder.objects, new Map(snapshot.folderPermissions(names)), 0);
  });
}
