import type { Agent, Flow, Node, Position } from '../compiled-flow';
import type { Reporter } from '../diagnostics/reporter';
import type { ExpansionLimit } from '../expansion-limit';
import type { Document } from '../source/document';
import type { Span } from '../source/source';
import type { StepToken } from '../syntax/tokens';
import type { Depth, GroupItem, Item, StepItem } from '../syntax/tree';
import type { AgentTable } from './agent-table';
import type { CachingHost } from './caching-host';
import type { Conversations } from './conversations';
import type { Inference, Origin } from './inference';
import type { Parameters } from './parameters';
import type { SymbolTable } from './symbol-table';
import type { Moment } from './timeline';
import type { Variables } from './variables';

/** What a person may write for an option. */
export interface OptionHelp {
  expected: string;
  /** Its values, where they are few. */
  words?: readonly string[];
  /** It is written alone, with no `=`. */
  isFlag?: boolean;
}

/** Is told what each name means as the compiler finds out, so that an editor needs no rules of its own. */
export interface Observer {
  /** Before any of its items. */
  flow(flow: FlowContext, items: Item[]): void;
  /** Once it is compiled, and is `flow.previous`. */
  item(flow: FlowContext, item: Item, node: Node): void;
  /** Options that `item` takes. It may be told of them in several parts. */
  options(flow: FlowContext, item: Moment, options: Record<string, OptionHelp>): void;
  /** A name in `span` is read as a value. A variable need not exist. */
  value(flow: FlowContext, item: Moment, kind: 'variable' | 'param', name: string, span: Span): void;
  constant(flow: FlowContext, name: string, span: Span): void;
  agent(flow: FlowContext, agent: Agent, span: Span): void;
}

/** What a flow shares with the flows that it calls. */
export interface CompileContext {
  reporter: Reporter;
  host: CachingHost;
  expansion: ExpansionLimit;
  agents: AgentTable;
  inference: Inference;
  conversations: Conversations;
  nextId: () => string;
  observer?: Observer;
}

/** One flow, while it is being compiled. */
export interface FlowContext extends CompileContext {
  document: Document;
  /** This flow last, after the ones that called it. */
  callChain: Document[];
  symbols: SymbolTable;
  params: Parameters;
  variables: Variables;
  /** Temporary agents that are the same at every use, by name. */
  settledAgents: Map<string, Agent>;
  /** The labels of the sequences around the place that the compiler has reached. */
  openLabels: Set<StepItem>;
  /** The ids of the labels inside the innermost `||` branch or block. */
  reachableLabels: Map<StepItem, string>;
  /** What ran just before the place that the compiler has reached. */
  previous?: Origin;
  /** The latest position in the flow's own file. Steps that come from the library are placed there. */
  position: Position;
  /** Blocks and called flows hold sequences, which hold them in turn. `flow.ts` closes that circle. */
  compileBlock: (item: GroupItem, header: StepToken) => Node;
  compileCalled: (document: Document, depth: Depth) => Flow;
}

/** What every node starts with. */
export function place(span: Span, flow: FlowContext): { id: string; at: Position } {
  if (span.source === flow.document.source) flow.position = span.source.positionOf(span.start);
  return { id: flow.nextId(), at: flow.position };
}
