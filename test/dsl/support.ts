import { type Arm, compile, fullMessage, type Node, type Plan, type Surroundings, walk } from '../../dsl';

export function planOf(text: string, surroundings?: Surroundings): Plan {
  const { plan, diagnostics } = compile({ file: 'test.flow', text }, surroundings);
  if (!plan) throw new Error(diagnostics.map(fullMessage).join('\n'));
  return plan;
}

/** As `line:column severity: message; hint`. Short step names are roles, so that warning is left out. */
export function problemsOf(text: string, surroundings?: Surroundings): string[] {
  return compile({ file: 'test.flow', text }, surroundings)
    .diagnostics.filter(({ kind }) => kind !== 'role')
    .map((one) => `${one.line}:${one.column} ${one.severity}: ${fullMessage({ ...one, notes: [] })}`);
}

export function nodesOf<Kind extends Node['kind']>(
  kind: Kind,
  text: string,
  surroundings?: Surroundings,
): Extract<Node, { kind: Kind }>[] {
  const nodes = [...walk(planOf(text, surroundings).body)];
  return nodes.filter((node): node is Extract<Node, { kind: Kind }> => node.kind === kind);
}

export function withFlows(flows: Record<string, string>): Surroundings {
  const texts = new Map(Object.entries(flows));
  return {
    flow(name) {
      const text = texts.get(name);
      return text === undefined ? { problem: 'there is no such flow' } : { file: `${name}.flow`, text };
    },
  };
}

/** A plan's structure in one line: `a {if passed: b c; else: d} (e | [f g])`. */
export function structureOf(text: string, surroundings?: Surroundings): string {
  return planOf(text, surroundings).body.items.map(sketch).join(' ');
}

export function withoutPositions(plan: Plan): unknown {
  return JSON.parse(JSON.stringify(plan, (key, value) => (key === 'at' ? undefined : value)));
}

function sketch(node: Node): string {
  return node.capture ? `${uncaptured(node)}:${node.capture}` : uncaptured(node);
}

function uncaptured(node: Node): string {
  switch (node.kind) {
    case 'sequence':
      return `[${node.items.map(sketch).join(' ')}]`;
    case 'parallel':
      return `(${node.branches.map(sketch).join(' | ')})`;
    case 'race':
      return `race(${node.branches.map(sketch).join(' | ')})`;
    case 'choice':
      return `{${node.arms.map(sketchArm).join('; ')}}`;
    case 'route':
      return `route{${node.arms.map(sketchArm).join('; ')}}`;
    case 'each':
    case 'worktree':
      return node.kind + sketch(node.body);
    case 'call':
      return node.name + sketch(node.flow.body);
    case 'label':
      return `${node.name}×${node.maxPasses}`;
    case 'jump':
      return `↺${node.name}`;
    default:
      return node.name;
  }
}

function sketchArm({ tests, body }: Arm): string {
  const conditions = tests.map(({ text, capture }) => (capture ? `${text} as ${capture}` : text)).join(', ');
  return body ? `${conditions}: ${body.items.map(sketch).join(' ')}` : conditions;
}
