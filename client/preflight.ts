import type { Node, Plan } from '../dsl/plan';
import { walk } from '../dsl/walk';
import { missingParams, type RunOptions } from '../interpreter';
import { leavesOf } from '../interpreter/conditions';
import { defaultRunner, obstacleTo, type RunnerSetting } from '../project/runners';

/** Everything that would fail a run part-way, and can be known before it starts. */
export function obstacles(plan: Plan, options: RunOptions, setting: RunnerSetting): string[] {
  return [...paramProblems(plan, options.params), ...stepProblems(plan, options, setting)];
}

function paramProblems(plan: Plan, given: Record<string, string>): string[] {
  const known = plan.params.map(({ name }) => name);
  const unknown = Object.keys(given).filter((name) => !known.includes(name));
  const missing = missingParams(plan, given).map(
    ({ name, description }) => `  -p ${name}=…${description ? `  ${description}` : ''}`,
  );
  return [
    unknown.length > 0 &&
      `${plan.name} has no parameter ${unknown.join(', ')}. It takes ${known.join(', ') || 'none'}`,
    missing.length > 0 && `${plan.name} needs these parameters:\n${missing.join('\n')}`,
  ].filter((problem) => problem !== false);
}

function stepProblems(plan: Plan, options: RunOptions, setting: RunnerSetting): string[] {
  const nodes = [...walk(plan.body)];
  const usual = defaultRunner(setting);
  // A flow that asks whether an agent is available has its own answer to its absence.
  const asked = nodes
    .flatMap(conditionsOf)
    .flatMap((one) => (one.kind === 'available' && one.known ? [one.runner ?? usual] : []));
  const checked = new Set(asked);
  return nodes.flatMap((node) => {
    const where = `${'name' in node ? node.name : 'the condition'} on line ${node.at.line}`;
    if (node.kind === 'worktree')
      return `this version of Tenuto cannot run worktree(), on line ${node.at.line}`;
    if (node.kind === 'mcp') return `this version of Tenuto cannot run MCP steps, such as ${where}`;
    const runner =
      'agent' in node ? (plan.agents[node.agent]?.runner ?? usual) : asksModel(node, options) && usual;
    if (!runner || checked.has(runner)) return [];
    checked.add(runner);
    const obstacle = obstacleTo(runner, setting);
    return obstacle ? `${where} cannot run: ${obstacle}` : [];
  });
}

function conditionsOf(node: Node): ReturnType<typeof leavesOf> {
  return 'arms' in node
    ? node.arms.flatMap(({ tests }) => tests.flatMap(({ condition }) => leavesOf(condition)))
    : [];
}

export function asksModel(node: Node, { fallback, unattended }: Omit<RunOptions, 'params'>): boolean {
  if (node.kind !== 'checkpoint') return conditionsOf(node).some(({ kind }) => kind === 'model');
  return (
    (node.fallback ?? fallback) === 'auto-approve' && (unattended === true || node.timeoutMs !== undefined)
  );
}
