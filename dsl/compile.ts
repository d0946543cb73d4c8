import { AgentTable } from './analysis/agent-table';
import { CachingHost } from './analysis/caching-host';
import type { CompileContext, Observer } from './analysis/context';
import { Conversations } from './analysis/conversations';
import { analyzeFlow } from './analysis/flow';
import { Inference } from './analysis/inference';
import { scheduleOf } from './analysis/schedule';
import type { CompiledFlow } from './compiled-flow';
import type { Diagnostic } from './diagnostics/diagnostic';
import { type Finding, Reporter } from './diagnostics/reporter';
import { ExpansionLimit } from './expansion-limit';
import type { CompilerHost } from './host';
import { type Document, readDocument } from './source/document';
import type { SourceFile } from './source/source';
import type { Item } from './syntax/tree';
import { triggerOf } from './triggers';

export interface Compilation {
  /** Absent when there is any error. */
  compiled?: CompiledFlow;
  diagnostics: Diagnostic[];
}

/** A flow that compiles, with the syntax that it came from. */
export interface Analysis {
  compiled: CompiledFlow;
  document: Document;
  items: Item[];
}

export function compile(source: SourceFile, host: CompilerHost = {}): Compilation {
  const { analysis, diagnostics } = analyze(source, host);
  return analysis ? { compiled: analysis.compiled, diagnostics } : { diagnostics };
}

export function analyze(
  source: SourceFile,
  host: CompilerHost,
): { analysis?: Analysis; diagnostics: Diagnostic[] } {
  const reporter = new Reporter();
  const analysis = attemptAnalysis(source, compileContext(host, reporter));
  return { analysis: reporter.hasErrors ? undefined : analysis, diagnostics: reporter.diagnostics() };
}

/** Compiles for an editor, which wants all that can be known of a flow with errors. Never run such a `draft`. */
export function inspect(
  source: SourceFile,
  host: CompilerHost,
  observer: Observer,
): { draft?: Analysis; findings: Finding[] } {
  const reporter = new Reporter();
  const draft = attemptAnalysis(source, { ...compileContext(host, reporter), observer });
  return { draft, findings: reporter.everyFinding() };
}

function attemptAnalysis(source: SourceFile, shared: CompileContext): Analysis | undefined {
  return shared.reporter.attempt((): Analysis => {
    const document = readDocument(source, shared.reporter);
    const { flow, items, context } = analyzeFlow(document, shared);
    const schedule = scheduleOf(context);
    const trigger = triggerOf(context);
    shared.inference.apply();
    shared.conversations.apply();
    const { description, budgetUsd } = document.frontMatter;
    const compiled: CompiledFlow = {
      version: 1,
      ...flow,
      description,
      budgetUsd,
      schedule,
      trigger,
      agents: shared.agents.toRecord(),
    };
    return { compiled, document, items };
  });
}

function compileContext(host: CompilerHost, reporter: Reporter): CompileContext {
  let nodes = 0;
  return {
    reporter,
    host: new CachingHost(host, reporter),
    expansion: new ExpansionLimit(reporter),
    agents: new AgentTable(),
    inference: new Inference(),
    conversations: new Conversations(reporter),
    nextId: () => String(nodes++),
  };
}
