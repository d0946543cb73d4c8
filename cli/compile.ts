import { loadFlow } from '../client/flows';
import { type Diagnostic, isError, listErrors, type Plan } from '../dsl';
import { diagnosticText } from './terminal/diagnostics';
import { type JsonOption, printJson, report } from './terminal/output';

/** Compiles a flow that is about to run, and shows its warnings and errors. */
export function compileAndReport(flow: string, cwd: string, options: JsonOption = {}): Plan | undefined {
  const { plan, diagnostics } = loadFlow(flow, cwd);
  reportDiagnostics(diagnostics, options);
  return plan;
}

export function reportDiagnostics(diagnostics: Diagnostic[], { json }: JsonOption = {}): void {
  for (const diagnostic of diagnostics) report(diagnosticText(diagnostic, process.stderr));
  if (json && diagnostics.some(isError)) printJson({ error: { message: listErrors(diagnostics) } });
}
