import { type CompiledFlow, type Diagnostic, isError, listErrors } from '../dsl';
import type { FlowLookup } from '../project/flow-files';
import { loadFlow } from '../project/flows';
import { diagnosticText } from './terminal/diagnostics';
import { type JsonOption, printJson, report } from './terminal/output';

/** Compiles a flow that is about to run, and shows its warnings and errors. */
export function compileAndReport(
  flow: string,
  lookup: FlowLookup,
  options: JsonOption = {},
): CompiledFlow | undefined {
  const { compiled, diagnostics } = loadFlow(flow, lookup);
  reportDiagnostics(diagnostics, options);
  return compiled;
}

export function reportDiagnostics(diagnostics: Diagnostic[], { json }: JsonOption = {}): void {
  for (const diagnostic of diagnostics) report(diagnosticText(diagnostic, process.stderr));
  if (json && diagnostics.some(isError)) printJson({ error: { message: listErrors(diagnostics) } });
}
