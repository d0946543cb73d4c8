import {
  type Arm,
  compile,
  type CompiledFlow,
  type CompilerHost,
  fullMessage,
  type Node,
  walk,
} from '../../dsl';
import { OPERATIONS } from '../../features/operations';

export function compiledOf(text: string, host?: CompilerHost): CompiledFlow {
  const { compiled, diagnostics } = compile(
    { file: 'test.flow', text },
    { operations: () => OPERATIONS, ...host },
  );
  if (!compiled) throw new Error(diagnostics.map(fullMessage).join('\n'));
  return compiled;
}

/** As `line:column severity: message; hint`. Short step names are roles, so that warning is left out. */
export function problemsOf(text: string, host?: CompilerHost): string[] {
  return compile({ file: 'test.flow', text }, { operations: () => OPERATIONS, ...host })
    .diagnostics.filter(({ kind }) => kind !== 'role')
    .map((one) => `${one.line}:${one.column} ${one.severity}: ${fullMessage({ ...one, notes: [] })}`);
}

export function nodesOf<Kind extends Node['kind']>(
  kind: Kind,
  text: string,
  host?: CompilerHost,
): Extract<Node, { kind: Kind }>[] {
  const nodes = [...walk(compiledOf(text, host).body)];
  return nodes.filter((node): node is Extract<Node, { kind: Kind }> => node.kind === kind);
}

export function withFlows(flows: Record<string, string>): CompilerHost {
  const texts = new Map(Object.entries(flows));
  return {
    flow(name) {
      const text = texts.get(name);
      return text === undefined ? { problem: 'there is no such flow' } : { file: `${name}.flow`, text };
    },
  };
}

/** A flow's structure in one line: `a {if passed: b c; else: d} (e | [f g])`. */
export function structureOf(text: string, host?: CompilerHost): string {
  return compiledOf(text, host).body.items.map(sketch).join(' ');
}

export function withoutPositions(flow: CompiledFlow): unknown {
  return JSON.parse(JSON.stringify(flow, (key, value) => (key === 'at' ? undefined : value)));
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
