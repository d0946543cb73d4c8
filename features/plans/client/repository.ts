import { UsageError } from '../../../project/errors';
import type { Workspace } from '../../../project/workspace';
import { digest } from '../../../storage/digest';
import { Repository } from '../../../storage/git/repository';
import { PlanFolder } from '../folder';
import { findPlanFile, noSuchPlan, plansIn } from './files';

/** A project and its repository: the plans that are written there, and those that have run. */
export class PlanRepository {
  private constructor(
    readonly workspace: Workspace,
    readonly repository: Repository,
  ) {}

  static async of(workspace: Workspace): Promise<PlanRepository> {
    const repository = await Repository.around(workspace.project, workspace.variables).catch(
      (error: Error) => {
        throw new UsageError(error.message);
      },
    );
    return new PlanRepository(workspace, repository);
  }

  folder(name: string): PlanFolder {
    return new PlanFolder(this.repository.shared, name);
  }

  /** It is always the same, so a plan never has two runs at once. */
  runId(name: string): string {
    return runIdPrefix(name) + digest(this.repository.shared, 6);
  }

  recorded(): string[] {
    return PlanFolder.names(this.repository.shared).filter((name) => this.folder(name).read());
  }

  names(): string[] {
    return [
      ...new Set([...plansIn(this.workspace.project).map(({ name }) => name), ...this.recorded()]),
    ].sort();
  }

  /** With no `target`, it is the only one of `candidates`. */
  nameOf(target: string | undefined, candidates = this.names()): string {
    if (target !== undefined) {
      const name =
        findPlanFile(target, this.workspace)?.name ?? this.recorded().find((one) => one === target);
      if (name === undefined) throw noSuchPlan(target, this.names());
      return name;
    }
    const [only, another] = candidates;
    if (!only) throw new UsageError('there is no plan here. Make one with: tenuto plan prepare "<goal>"');
    if (another) throw new UsageError(`say which plan: ${candidates.join(', ')}`);
    return only;
  }
}

export function runIdPrefix(name: string): string {
  return `plan-${name}-`;
}
