import { AgentTable } from './analysis/agent-table';
import type { PlanContext } from './analysis/context';
import { compileFlow } from './analysis/flow';
import { Inference } from './analysis/inference';
import { scheduleOf } from './analysis/schedule';
import { World } from './analysis/world';
import { Copies } from './copies';
import type { Diagnostic } from './diagnostics/diagnostic';
import { Reporter } from './diagnostics/reporter';
import type { Plan } from './plan';
import { type Document, readDocument } from './source/document';
import type { SourceFile } from './source/source';
import type { Surroundings } from './surroundings';
import type { Item } from './syntax/tree';

export interface Compilation {
  /** Absent when there is any error. */
  plan?: Plan;
  diagnostics: Diagnostic[];
}

/** A flow that compiles, with the syntax that its plan came from. */
export interface Understood {
  plan: Plan;
  document: Document;
  items: Item[];
}

export function compile(source: SourceFile, surroundings: Surroundings = {}): Compilation {
  const { understood, diagnostics } = understand(source, surroundings);
  return understood ? { plan: understood.plan, diagnostics } : { diagnostics };
}

export function understand(
  source: SourceFile,
  surroundings: Surroundings,
): { understood?: Understood; diagnostics: Diagnostic[] } {
  const reporter = new Reporter();
  const understood = reporter.attempt((): Understood => {
    const document = readDocument(source, reporter);
    const shared = planContext(surroundings, reporter);
    const { flow, items, context } = compileFlow(document, shared);
    const schedule = scheduleOf(context);
    shared.inference.apply();
    const { description, budgetUsd } = document.frontMatter;
    const plan: Plan = {
      version: 1,
      ...flow,
      description,
      budgetUsd,
      schedule,
      agents: shared.agents.toRecord(),
    };
    return { plan, document, items };
  });
  return { understood: reporter.hasErrors ? undefined : understood, diagnostics: reporter.diagnostics() };
}

function planContext(surroundings: Surroundings, reporter: Reporter): PlanContext {
  let nodes = 0;
  return {
    reporter,
    world: new World(surroundings, reporter),
    copies: new Copies(reporter),
    agents: new AgentTable(),
    inference: new Inference(),
    nextId: () => String(nodes++),
  };
}
