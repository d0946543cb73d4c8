import { closeSync, constants, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { ApplicationFailure } from '@temporalio/activity';
import { claudeFolder } from '../../project/limits/places';
import { isMark } from '../../project/locations';
import type { AgentSpec } from '../../protocol/step';
import type { ActivityContext } from '../context';
import { sandboxFor } from '../limits/agent';
import { permitted, pinned } from '../sandbox/files';
import { ancestorsOf, entryAt, isWithin, realPath } from '../sandbox/paths';
import { type Policy, userHome } from '../sandbox/policy';
import { BOM, decode, encodingOf } from '../tools/encodings';

const MAX_FILE_BYTES = 100_000;
/** A link can lead back up, or to a whole disk. */
const MAX_ENTRIES = 2000;

export interface TextFile {
  /** With every link followed. */
  path: string;
  text: string;
}

/** The files that a project and its user have written for agents. It reads only what the agent itself may read. */
export class ProjectFiles {
  readonly home: string;
  /** Claude Code's folder for the user, and Codex's. */
  readonly config: string;
  readonly codexConfig: string;
  /** The top of the repository, or of the worktree that the step is in. */
  readonly root: string;
  /** From the outermost to the working folder. Above the root they stop at the home, since anyone can write in /tmp. */
  readonly folders: string[];
  /** A worktree lacks what git ignores, so the main checkout stands behind it. */
  private readonly main: string;
  private policy?: Promise<Policy>;

  constructor(
    private readonly activity: ActivityContext,
    private readonly agent: AgentSpec,
  ) {
    const { context, variables } = activity;
    const cwd = realPath(context.cwd);
    this.home = userHome(variables);
    this.config = resolve(claudeFolder(variables));
    this.codexConfig = resolve(variables.CODEX_HOME || join(this.home, '.codex'));
    this.main = repositoryRoot(realPath(context.project));
    this.root = context.checkout ? repositoryRoot(cwd) : this.main;
    const above = ancestorsOf(this.main).filter((folder) => isWithin(folder, this.home));
    const between = ancestorsOf(cwd).filter((folder) => isWithin(folder, this.root));
    this.folders = [...new Set([...above.reverse(), this.root, ...between.reverse(), cwd])];
  }

  /** Nothing if there is no such file. With `isUsers`, it may be Markdown in a folder of settings that the sandbox hides. */
  async read(named: string, isUsers = false): Promise<TextFile | undefined> {
    const found = this.copiesOf(named).find(entryAt);
    const path = found && realPath(found);
    if (!path || !entryAt(path)?.isFile()) return undefined;
    // A thousand files must not keep the worker from its other steps.
    await setImmediate();
    try {
      if (!(isUsers && this.isUsersMarkdown(path))) await this.checkOpen(found, path);
      return { path, text: readStart(path) };
    } catch (error) {
      // A sandbox that failed for a passing reason, such as a full disk, has the turn tried again.
      if (!(error instanceof ApplicationFailure)) await this.policy;
      return this.leaveOut(named, (error as Error).message);
    }
  }

  /** In a fixed order. */
  namesIn(folder: string): string[] {
    return [...new Set(this.copiesOf(folder).flatMap(listing))].sort().slice(0, MAX_ENTRIES);
  }

  /** To any depth. */
  markdownIn(folder: string): string[] {
    const paths = [folder];
    const seen = new Set<string>();
    for (const path of paths) {
      if (seen.has(realPath(path))) continue;
      seen.add(realPath(path));
      const names = this.namesIn(path).slice(0, MAX_ENTRIES + 1 - paths.length);
      paths.push(...names.map((name) => join(path, name)));
    }
    return paths.filter((path) => /\.md$/i.test(path)).sort();
  }

  /** Whether it is the project's own, or the settings open it. */
  async isInProject(named: string): Promise<boolean> {
    const isInside = [this.root, this.main].some((folder) => isWithin(named, folder));
    return isInside || (await this.openPolicy()).isOpened(realPath(named));
  }

  /** Says so in the log of the step's first turn, once. */
  leaveOut(what: string, why: string): undefined {
    const log = this.activity.step.part(0);
    const line = this.activity.mask(`Going on without ${what}: ${why}\n`);
    if (!log.tail('stderr', MAX_FILE_BYTES).includes(line)) log.append('stderr', line);
    return undefined;
  }

  private async checkOpen(named: string, path: string): Promise<void> {
    const policy = await this.openPolicy();
    if (permitted(policy, named, 'read') !== path) throw new Error('it has just been moved');
    if (policy.site.limits?.isSkipped(path, sep)) throw new Error('a permission rule asks before it is read');
  }

  private copiesOf(path: string): string[] {
    const hasTwo = this.root !== this.main && isWithin(path, this.root);
    return hasTwo ? [path, join(this.main, relative(this.root, path))] : [path];
  }

  /** Only when there is a file to read, since it asks git. */
  private openPolicy(): Promise<Policy> {
    // No rules are read for an agent with no tools, but these files are read for it.
    const reader = this.agent.tools?.length === 0 ? { ...this.agent, tools: ['Read'] } : this.agent;
    return (this.policy ??= sandboxFor(this.activity, reader).then(({ policy }) => policy));
  }

  /** What Claude Code itself keeps there, about other projects, stays hidden. */
  private isUsersMarkdown(path: string): boolean {
    const isIn = (folder: string): boolean => isWithin(path, realPath(folder));
    return (
      /\.md$/i.test(path) &&
      [this.config, this.codexConfig].some(isIn) &&
      !['projects', 'plans'].some((name) => isIn(join(this.config, name)))
    );
  }
}

function repositoryRoot(folder: string): string {
  return [folder, ...ancestorsOf(folder)].find((one) => isMark(join(one, '.git'))) ?? folder;
}

function listing(folder: string): string[] {
  try {
    return entryAt(folder) ? readdirSync(folder) : [];
  } catch {
    // It is a file, or out of reach.
    return [];
  }
}

function readStart(path: string): string {
  // A command may have put a link or a named pipe in its place since it was checked.
  const fd = pinned(path, (name) =>
    openSync(name, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK),
  );
  try {
    const { size } = fstatSync(fd);
    const room = Buffer.alloc(Math.min(size, MAX_FILE_BYTES));
    const bytes = room.subarray(0, readSync(fd, room, 0, room.length, 0));
    const encoding = encodingOf(bytes);
    if (!encoding) throw new Error('it is not text');
    const text = decode(bytes, encoding).replace(BOM, '').replace(/\r\n?/g, '\n');
    return size > MAX_FILE_BYTES ? `${text}\n\n[This is cut short. The rest is in ${path}]` : text;
  } finally {
    closeSync(fd);
  }
}
