import type { Agent, Flow, Node, Position } from '../compiled-flow';
import type { Reporter } from '../diagnostics/reporter';
import type { ExpansionLimit } from '../expansion-limit';
import type { Document } from '../source/document';
import type { Span } from '../source/source';
import type { StepToken } from '../syntax/tokens';
import type { Depth, GroupItem, StepItem } from '../syntax/tree';
import type { AgentTable } from './agent-table';
import type { CachingHost } from './caching-host';
import type { Conversations } from './conversations';
import type { Inference, Origin } from './inference';
import type { Parameters } from './parameters';
import type { SymbolTable } from './symbol-table';
import type { Variables } from './variables';

/** What a flow shares with the flows that it calls. */
export interface CompileContext {
  reporter: Reporter;
  host: CachingHost;
  expansion: ExpansionLimit;
  agents: AgentTable;
  inference: Inference;
  conversations: Conversations;
  nextId: () => string;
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
