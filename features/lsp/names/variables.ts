import type { Argument, Each, Node, Shape, VariableReference } from '../../../dsl';
import { isVariable } from '../../../dsl/analysis/templates';
import { type Moment, partsOf } from '../../../dsl/analysis/timeline';
import { append } from '../../../dsl/lists';
import type { Span } from '../../../dsl/source/source';
import type { FlowRecord } from '../recorder';
import { headOf, narrow } from '../syntax';
import type { Named } from './mention';

export type Variable = Extract<Named, { kind: 'variable' }>;

/** The variables that the `each` blocks around a place give. */
type Scope = Map<string, Variable>;

const ANY: Shape = { type: 'any' };

/** A flow's variables. All captures of one name are one variable, but what an `each` gives its body is its own. */
export class FlowVariables {
  readonly definitions: { variable: Variable; span: Span }[] = [];
  private readonly shared: Scope = new Map();
  private readonly scopes = new Map<Moment, Scope>();
  private readonly makers = new Map<Variable, Node[]>();

  constructor(
    private readonly record: FlowRecord,
    private readonly path: string,
  ) {
    for (const item of record.items) this.visit(item, new Map());
    // What is left is set before the first step, as `event` is.
    for (const name of record.flow.variables.names()) this.sharedVariable(name);
  }

  find(name: string, at: Moment): Variable | undefined {
    return this.scopes.get(at)?.get(name) ?? this.shared.get(name);
  }

  private visit(moment: Moment, scope: Scope): void {
    this.scopes.set(moment, scope);
    const node = this.record.nodes.get(moment);
    const inner = node?.kind === 'each' ? this.enter(node, moment, scope) : scope;
    for (const part of partsOf(moment)) this.visit(part, inner);
    if (!moment.capture) return;
    const { text: name, span } = moment.capture;
    const variable = scope.get(name) ?? this.sharedVariable(name);
    this.definitions.push({ variable, span: narrow(span, name, 'last') });
    if (node) append(this.makers, variable, node);
  }

  private enter(each: Each, block: Moment, outer: Scope): Scope {
    const scope = new Map(outer);
    for (const option of ['as', 'carry'] as const) {
      const name = each[option];
      const head = headOf(block);
      if (name === undefined || !head) continue;
      const shape = (): Shape | undefined =>
        option === 'as' ? this.shapeOfItem(each.over, block) : undefined;
      const variable: Variable = {
        kind: 'variable',
        id: `${this.path} each ${head.span.start} ${name}`,
        name,
        shape,
      };
      scope.set(name, variable);
      const written = head.options?.list.find((one) => one.name?.text.toLowerCase() === option);
      if (written) this.definitions.push({ variable, span: narrow(written.value.span, name) });
    }
    return scope;
  }

  private sharedVariable(name: string): Variable {
    const variable: Variable = this.shared.get(name) ?? {
      kind: 'variable',
      id: `${this.path} variable ${name}`,
      name,
      shape: () => this.makers.get(variable)?.map(outputOf).find(Boolean),
    };
    this.shared.set(name, variable);
    return variable;
  }

  private shapeOfItem(over: Argument, block: Moment): Shape | undefined {
    const [list] = 'text' in over ? over.text : [];
    if (list === undefined || !isVariable(list)) return undefined;
    return shapeAt(this.find(list.variable, block)?.shape(), [...list.path, 0]);
  }
}

export function shapeAt(
  shape: Shape | undefined,
  [first, ...rest]: VariableReference['path'],
): Shape | undefined {
  if (first === undefined) return shape;
  if (shape?.type === 'list' && typeof first === 'number') return shapeAt(shape.items, rest);
  return shape?.type === 'object' && Object.hasOwn(shape.fields, first)
    ? shapeAt(shape.fields[first], rest)
    : undefined;
}

export function showShape(shape: Shape): string {
  if (shape.type === 'enum') return shape.values.map((value) => JSON.stringify(value)).join('|');
  if (shape.type === 'list') return `[${showShape(shape.items)}]`;
  if (shape.type !== 'object') return shape.type;
  const fields = Object.entries(shape.fields).map(([name, field]) => `${name}: ${showShape(field)}`);
  return `{${fields.join(', ')}}`;
}

/** The shape that was declared or inferred for what a node gives. */
function outputOf(node: Node | undefined): Shape | undefined {
  switch (node?.kind) {
    case 'agent':
      return node.output;
    case 'ask':
      return node.fields && { type: 'object', fields: node.fields };
    case 'value': {
      const names = 'fields' in node.value ? Object.keys(node.value.fields) : undefined;
      return names && { type: 'object', fields: Object.fromEntries(names.map((name) => [name, ANY])) };
    }
    case 'sequence':
      return outputOf(node.items.at(-1));
    case 'parallel':
      return { type: 'list', items: ANY };
    case 'each':
      return node.carry
        ? outputOf(node.body)
        : { type: 'list', items: (!node.flat && outputOf(node.body)) || ANY };
    case 'race':
    case 'best':
      return outputOf(node.branches[0]);
    case 'worktree':
    case 'serial':
      return outputOf(node.body);
    case 'call':
      return outputOf(node.flow.body);
    default:
      return undefined;
  }
}
