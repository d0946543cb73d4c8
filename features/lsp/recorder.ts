import type { Agent, Node } from '../../dsl';
import type { FlowContext, Observer, OptionHelp } from '../../dsl/analysis/context';
import type { Moment } from '../../dsl/analysis/timeline';
import type { Span } from '../../dsl/source/source';
import type { Item } from '../../dsl/syntax/tree';

/** What the compiler found out about one flow. */
export interface FlowRecord {
  flow: FlowContext;
  items: Item[];
  nodes: Map<Moment, Node>;
  options: Map<Moment, Record<string, OptionHelp>>;
  values: { item: Moment; kind: 'variable' | 'param'; name: string; span: Span }[];
  constants: { name: string; span: Span }[];
  agents: { agent: Agent; span: Span }[];
}

export class Recorder implements Observer {
  private readonly byFlow = new Map<FlowContext, FlowRecord>();
  private readonly files = new Set<string>();

  /** The flow itself, then each flow that it calls, once. */
  get records(): FlowRecord[] {
    return [...this.byFlow.values()];
  }

  flow(flow: FlowContext, items: Item[]): void {
    const { file } = flow.document.source;
    if (this.files.has(file)) return;
    this.files.add(file);
    this.byFlow.set(flow, {
      flow,
      items,
      nodes: new Map(),
      options: new Map(),
      values: [],
      constants: [],
      agents: [],
    });
  }

  item(flow: FlowContext, item: Item, node: Node): void {
    this.byFlow.get(flow)?.nodes.set(item, node);
  }

  options(flow: FlowContext, item: Moment, options: Record<string, OptionHelp>): void {
    const known = this.byFlow.get(flow)?.options;
    known?.set(item, known.has(item) ? { ...known.get(item), ...options } : options);
  }

  value(flow: FlowContext, item: Moment, kind: 'variable' | 'param', name: string, span: Span): void {
    if (kind === 'param' && !flow.params.has(name)) return;
    this.byFlow.get(flow)?.values.push({ item, kind, name, span });
  }

  constant(flow: FlowContext, name: string, span: Span): void {
    this.byFlow.get(flow)?.constants.push({ name, span });
  }

  agent(flow: FlowContext, agent: Agent, span: Span): void {
    this.byFlow.get(flow)?.agents.push({ agent, span });
  }
}
