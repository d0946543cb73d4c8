import { type Arm, childrenOf, type CompiledFlow, type Node, type Position } from '../../dsl';
import type { Worktree } from '../../dsl/compiled-flow';

export interface ArmCoverage extends Position {
  file: string;
  /** As written: `(if failed)`. */
  condition: string;
  taken: boolean;
}

/** Every arm that has steps and every branch that `best` could pick, called flows included. */
export function armsOf(flow: CompiledFlow, taken: Set<Arm | Worktree>): ArmCoverage[] {
  function within(node: Node, file: string): ArmCoverage[] {
    const own = ('arms' in node ? (node.arms ?? []) : [])
      .filter(({ body }) => body)
      .map((arm) => ({ file, ...arm.at, condition: conditionOf(arm), taken: taken.has(arm) }));
    const wins = (node.kind === 'best' ? node.branches : []).map((branch, index) => ({
      file,
      ...branch.at,
      condition: `(branch ${index + 1} is best)`,
      taken: taken.has(branch),
    }));
    const innerFile = node.kind === 'call' ? node.flow.file : file;
    return [...own, ...wins, ...childrenOf(node).flatMap((child) => within(child, innerFile))];
  }
  return mergeCoverage(within(flow.body, flow.file));
}

/** One entry for each arm in the files, taken if any test or any use of it took it. */
export function mergeCoverage(arms: ArmCoverage[]): ArmCoverage[] {
  const merged = new Map<string, ArmCoverage>();
  for (const arm of arms) {
    const key = JSON.stringify([arm.file, arm.line, arm.column, arm.condition]);
    if (!merged.get(key)?.taken) merged.set(key, arm);
  }
  return [...merged.values()].sort(
    (a, b) => Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line || a.column - b.column,
  );
}

function conditionOf({ tests }: Arm): string {
  return tests.map(({ text }) => `(${text})`).join('~> ');
}
