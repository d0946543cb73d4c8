import { blockOf } from '../blocks';
import type { Flow } from '../compiled-flow';
import type { Document } from '../source/document';
import { trimmed } from '../source/source';
import { STEP_KEYWORDS } from '../steps';
import { parse } from '../syntax/parser';
import type { Depth, Item } from '../syntax/tree';
import type { CompileContext, FlowContext } from './context';
import { refuseFalseHandlers } from './false-handlers';
import { Parameters } from './parameters';
import { sequenceOf } from './structure';
import { SymbolTable } from './symbol-table';
import { Variables } from './variables';

export interface AnalyzedFlow {
  flow: Flow;
  items: Item[];
  context: FlowContext;
}

const TOP: Depth = { brackets: 0, arms: 0 };

export function analyzeFlow(
  document: Document,
  shared: CompileContext,
  callers: Document[] = [],
  depth = TOP,
): AnalyzedFlow {
  const { host, reporter, expansion } = shared;
  const symbols = new SymbolTable(document, STEP_KEYWORDS, host, reporter, expansion);
  const items = parse(document.tokens, { reporter, expansion, vocabulary: symbols }, depth);
  if (items.length === 0) reporter.report(trimmed(document.span), 'no-steps');

  const hasEvent = document.declarations.some(({ kind }) => kind === 'trigger');
  const callChain = [...callers, document];
  const context: FlowContext = {
    document,
    callChain,
    symbols,
    params: new Parameters(document),
    variables: new Variables(items, hasEvent ? ['event'] : []),
    settledAgents: new Map(),
    openLabels: new Set(),
    reachableLabels: new Map(),
    previous: undefined,
    position: { line: 1, column: 1 },
    compileBlock: (item, header) => blockOf(item, header, context),
    compileCalled(called, depth) {
      const compiled = analyzeFlow(called, shared, callChain, depth);
      context.previous = compiled.context.previous;
      return compiled.flow;
    },
    ...shared,
  };
  shared.observer?.flow(context, items);
  refuseFalseHandlers(items, context);
  const body = sequenceOf(items, items[0]?.span ?? document.span, context);
  return {
    flow: {
      name: document.name,
      file: document.source.file,
      params: context.params.list(),
      ...(hasEvent && { hasEvent }),
      body,
    },
    items,
    context,
  };
}
