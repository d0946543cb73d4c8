import type { CompiledFlow, Node } from '../dsl/compiled-flow';
import { showText } from '../dsl/show';
import { walk } from '../dsl/walk';
import type { RunOptions } from '../interpreter';
import { modelsFor } from '../project/model-choice';
import { defaultRunner } from '../project/runners';
import type { Workspace } from '../project/workspace';
import { oneLine } from '../protocol/text';
import { asksModel, startProblems } from '../project/preflight';

export interface DryRunStep {
  name: string;
  kind: Node['kind'];
  line: number;
  /** Its prompt or command. */
  text: string;
  agent?: string;
  runner?: string;
  /** Absent where an agent program chooses its own. */
  model?: string;
  readOnly?: boolean;
  /** The capture whose conversation it goes on with. */
  continues?: string;
}

export interface DryRun {
  flow: string;
  params: Record<string, string | null>;
  budgetUsd: number;
  steps: DryRunStep[];
  /** What would keep the run from starting. */
  problems: string[];
}

/** What a run would use. It needs no server and no key. */
export function dryRun(
  flow: CompiledFlow,
  workspace: Workspace,
  options: RunOptions & { budgetUsd?: number },
): DryRun {
  const { variables, settings } = workspace;
  const usual = defaultRunner({ variables, settings });

  const steps = [...walk(flow.body)].flatMap((node): DryRunStep[] => {
    const common = { kind: node.kind, line: node.at.line, text: oneLine(textOf(node), 200) };
    if ('agent' in node) {
      const { base, runner = usual, readOnly } = flow.agents[node.agent] ?? {};
      return [
        {
          name: node.name,
          ...common,
          agent: base,
          runner,
          model: modelsFor({ runner, base, model: node.model }, settings, variables)[0],
          readOnly,
          continues: 'continues' in node ? node.continues : undefined,
        },
      ];
    }
    const judge = asksModel(node, options) && {
      runner: usual,
      model: modelsFor({ runner: usual, base: 'judge' }, settings, variables)[0],
    };
    if ('name' in node)
      return node.kind === 'label' || node.kind === 'jump' ? [] : [{ name: node.name, ...common, ...judge }];
    return judge ? [{ name: node.kind, ...common, ...judge }] : [];
  });
  const params = flow.params.map(({ name, secret, default: fallback = null }) => {
    const value = options.params[name] ?? fallback;
    return [name, secret && value ? '[secret]' : value] as const;
  });
  return {
    flow: flow.name,
    params: Object.fromEntries(params),
    budgetUsd: options.budgetUsd ?? flow.budgetUsd ?? settings.budget,
    steps,
    problems: startProblems(flow, options, workspace),
  };
}

function textOf(node: Node): string {
  if ('arms' in node && node.arms)
    return node.arms.flatMap(({ tests }) => tests.map(({ text }) => `(${text})`)).join(' ');
  return showText(node);
}
