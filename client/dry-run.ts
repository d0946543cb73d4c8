import type { Node, Plan } from '../dsl/plan';
import { showText } from '../dsl/show';
import { walk } from '../dsl/walk';
import type { RunOptions } from '../interpreter';
import { endpointModel, modelId } from '../project/models';
import { modelsFor } from '../project/program-models';
import { ANTHROPIC, defaultRunner } from '../project/runners';
import { oneLine } from '../protocol/text';
import { asksModel, obstacles } from './preflight';
import type { Workspace } from './workspace';

export interface PlannedStep {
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
}

export interface DryRun {
  flow: string;
  params: Record<string, string | null>;
  budgetUsd: number;
  steps: PlannedStep[];
  /** What would keep the run from starting. */
  problems: string[];
}

/** What a run would use. It needs no server and no key. */
export function dryRun(
  plan: Plan,
  workspace: Workspace,
  options: RunOptions & { budgetUsd?: number },
): DryRun {
  const { variables, settings } = workspace;
  const usual = defaultRunner({ variables, settings });
  const modelOn = (runner: string, base: string | undefined, model?: string): string | undefined => {
    const endpoint = settings.endpoints[runner];
    if (endpoint) return endpointModel(endpoint, model);
    if (runner !== ANTHROPIC) return modelsFor({ runner, base, model }, settings)[0];
    return modelId(model ?? (base === 'judge' ? settings.fastModel : settings.model));
  };

  const steps = [...walk(plan.body)].flatMap((node): PlannedStep[] => {
    const common = { kind: node.kind, line: node.at.line, text: oneLine(textOf(node), 200) };
    if ('agent' in node) {
      const { base, runner = usual, readOnly } = plan.agents[node.agent] ?? {};
      return [
        {
          name: node.name,
          ...common,
          agent: base,
          runner,
          model: modelOn(runner, base, node.model),
          readOnly,
        },
      ];
    }
    const judge = asksModel(node, options) && {
      runner: usual,
      model: modelOn(usual, 'judge'),
    };
    if ('name' in node)
      return node.kind === 'label' || node.kind === 'jump' ? [] : [{ name: node.name, ...common, ...judge }];
    return judge ? [{ name: node.kind, ...common, ...judge }] : [];
  });
  const params = plan.params.map(({ name, secret, default: fallback = null }) => {
    const value = options.params[name] ?? fallback;
    return [name, secret && value ? '[secret]' : value] as const;
  });
  return {
    flow: plan.name,
    params: Object.fromEntries(params),
    budgetUsd: options.budgetUsd ?? plan.budgetUsd ?? settings.budget,
    steps,
    problems: obstacles(plan, options, workspace),
  };
}

function textOf(node: Node): string {
  if ('arms' in node) return node.arms.flatMap(({ tests }) => tests.map(({ text }) => `(${text})`)).join(' ');
  return showText(node);
}
