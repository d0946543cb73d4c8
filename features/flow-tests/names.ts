import { type CompiledFlow, type Condition, type Node, type Test, walk } from '../../dsl';
import { missingParams } from '../../interpreter';
import { leavesOf } from '../../interpreter/conditions';
import { suggest } from '../../project/suggestions';
import { isMockable, keysOf } from './mock-queue';
import { TestProblem } from './problem';
import type { Spec } from './spec';

/** A name that the flow does not have would be ignored, and the test would pass without testing. */
export function checkNames(flow: CompiledFlow, spec: Spec, params: Record<string, string>): void {
  const nodes = [...walk(flow.body)];
  const conditions = conditionsIn(flow);
  const mockable = nodes.filter(isMockable).flatMap(keysOf);
  const prompted = [...mockable, ...nodes.filter((node) => node.kind === 'notify').flatMap(keysOf)];
  const talking = nodes.filter((node) => node.kind === 'agent').flatMap(keysOf);
  const variables = [...nodes, ...nodes.flatMap(testsOf)].flatMap(({ capture }) => capture ?? []);
  const questions = [
    ...conditions.flatMap((condition) => (condition.kind === 'model' ? condition.key : [])),
    ...nodes.flatMap((node) => (node.kind === 'checkpoint' ? node.name : [])),
  ];
  const agents = conditions.flatMap((condition) => (condition.kind === 'available' ? condition.name : []));
  const declared = flow.params.map(({ name }) => name);

  const noStep = (name: string, known: string[]): string =>
    variables.includes(name)
      ? `\`${name}\` is not the output of one step; name the steps that it comes from`
      : lacking('found no agent, command or question for')(name, known);

  const problems = [
    unknown('params', spec.params, declared, lacking('the flow has no parameter')),
    missingParams(flow, params).map(({ name }) => `params: the flow needs a value for \`${name}\``),
    unknown('mocks', spec.mocks, mockable, noStep),
    unknown('conditions', spec.conditions, questions, lacking('no model is asked')),
    unknown('available', spec.available, agents, lacking('no condition asks for the agent')),
    unknown('expect.vars', spec.expect?.vars, variables, lacking('nothing captures')),
    unknown('expect.prompts', spec.expect?.prompts, prompted, noStep),
    unknown('expect.conversations', spec.expect?.conversations, talking, noStep),
  ].flat();
  if (problems.length > 0) throw new TestProblem(problems.join('\n'));
}

export function conditionsIn(flow: CompiledFlow): Condition[] {
  return [...walk(flow.body)].flatMap(testsOf).flatMap(({ condition }) => leavesOf(condition));
}

function testsOf(node: Node): Test[] {
  return 'arms' in node ? (node.arms ?? []).flatMap(({ tests }) => tests) : [];
}

type Explain = (name: string, known: string[]) => string;

function lacking(opening: string): Explain {
  return (name, known) => `${opening} \`${name}\`${suggest(name, known)}`;
}

function unknown(
  section: string,
  used: Map<string, unknown> | undefined,
  known: string[],
  explain: Explain,
): string[] {
  const names = [...(used?.keys() ?? [])].filter((name) => !known.includes(name));
  return names.map((name) => `${section}: ${explain(name, known)}`);
}
