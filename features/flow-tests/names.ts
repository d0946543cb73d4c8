import { type CompiledFlow, type Condition, type Node, type Test, walk } from '../../dsl';
import { missingParams } from '../../interpreter';
import { leavesOf } from '../../interpreter/conditions';
import { suggest } from '../../project/suggestions';
import { isMockable, keysOf } from './mock-queue';
import { type KeyProblem, KeyProblems } from './problem';
import type { Spec } from './spec';

type Section =
  'params' | 'mocks' | 'conditions' | 'available' | `expect.${'vars' | 'prompts' | 'conversations'}`;

/** The names that each map of a test may have as its keys. */
export function namesBySection(flow: CompiledFlow): Record<Section, string[]> {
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
  return {
    params: flow.params.map(({ name }) => name),
    mocks: mockable,
    conditions: questions,
    available: agents,
    'expect.vars': variables,
    'expect.prompts': prompted,
    'expect.conversations': talking,
  };
}

/** A name that the flow does not have would be ignored, and the test would pass without testing. */
export function checkNames(flow: CompiledFlow, spec: Spec, params: Record<string, string>): void {
  const names = namesBySection(flow);
  const unknown = (
    section: Section,
    used: Map<string, unknown> | undefined,
    explain: Explain,
  ): KeyProblem[] =>
    [...(used?.keys() ?? [])]
      .filter((name) => !names[section].includes(name))
      .map((name) => ({
        path: [...section.split('.'), name],
        message: `${section}: ${explain(name, names[section])}`,
      }));
  const noStep = (name: string, known: string[]): string =>
    names['expect.vars'].includes(name)
      ? `\`${name}\` is not the output of one step; name the steps that it comes from`
      : lacking('found no agent, command or question for')(name, known);

  const problems = [
    unknown('params', spec.params, lacking('the flow has no parameter')),
    missingParams(flow, params).map(({ name }) => ({
      path: ['params'],
      message: `params: the flow needs a value for \`${name}\``,
    })),
    unknown('mocks', spec.mocks, noStep),
    unknown('conditions', spec.conditions, lacking('no model is asked')),
    unknown('available', spec.available, lacking('no condition asks for the agent')),
    unknown('expect.vars', spec.expect?.vars, lacking('nothing captures')),
    unknown('expect.prompts', spec.expect?.prompts, noStep),
    unknown('expect.conversations', spec.expect?.conversations, noStep),
  ].flat();
  if (problems.length > 0) throw new KeyProblems(problems);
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
