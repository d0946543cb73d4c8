import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { isMark } from '../locations';
import type { Variables } from '../variables';

/** Where a step works. */
export interface Workplace {
  cwd: string;
  project: string;
  variables: Variables;
  isInWorktree: boolean;
}

/** Claude Code's folder for the user. */
export function claudeFolder({ CLAUDE_CONFIG_DIR, HOME }: Variables): string {
  return CLAUDE_CONFIG_DIR || join(HOME || homedir(), '.claude');
}

/** The real paths that limits are read from, and that their rules start from. */
export class Places {
  readonly home: string;
  /** Claude Code's folder for the user. */
  readonly config: string;
  readonly project: string;
  /** The top of the user's own checkout. */
  readonly checkout: string;
  /** The top of the files that the step works on: that checkout, or a worktree. */
  readonly top: string;
  /** The working folder's place in the user's own checkout. */
  readonly cwd: string;

  constructor({ cwd, project, variables, isInWorktree }: Workplace) {
    this.home = real(variables.HOME || homedir());
    this.config = real(claudeFolder(variables));
    this.project = real(project);
    this.checkout = this.repositoryAround(this.project) ?? this.project;
    this.top = isInWorktree ? (this.repositoryAround(real(cwd)) ?? real(cwd)) : this.checkout;
    this.cwd = this.original(real(cwd));
  }

  /** Those whose settings count, outermost first. None is in a worktree, where an agent may have changed them. */
  get folders(): string[] {
    return [...new Set([this.checkout, this.project, this.cwd])];
  }

  /** Those whose agent files count, nearest first: each one from the working folder up to the checkout's top. */
  get agentFolders(): string[] {
    const upFrom = (folder: string): string[] =>
      folder.startsWith(join(this.checkout, '/')) && folder !== this.checkout
        ? [folder, ...upFrom(dirname(folder))]
        : [folder];
    return upFrom(this.cwd);
  }

  /** If the user's checkout is itself a linked worktree, Claude Code keeps its local settings in the main one. */
  get mainCheckout(): string | undefined {
    const pointer = join(this.checkout, '.git');
    if (!statSync(pointer, { throwIfNoEntry: false })?.isFile()) return undefined;
    const main = /^gitdir: (.*)\/\.git\/worktrees\//.exec(readFileSync(pointer, 'utf8'))?.[1];
    return main && resolve(this.checkout, main);
  }

  /** The file of the user's checkout that a worktree's file is a copy of. */
  original(path: string): string {
    return moved(path, this.top, this.checkout);
  }

  copy(path: string): string {
    return moved(path, this.checkout, this.top);
  }

  show(path: string): string {
    return moved(moved(path, this.project, '.'), this.home, '~');
  }

  private repositoryAround(folder: string): string | undefined {
    if (folder === this.home || folder === dirname(folder)) return undefined;
    return isMark(join(folder, '.git')) ? folder : this.repositoryAround(dirname(folder));
  }
}

function moved(path: string, from: string, to: string): string {
  return `${path}/`.startsWith(join(from, '/')) ? join(to, relative(from, path)) : path;
}

function real(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}
