import { CompileError } from '../client/errors';
import { loadFlow } from '../client/flows';
import { type Plan, renderDiagnostic } from '../dsl';
import { colorsFor, type JsonOption, printJson, report } from './terminal/output';

/** Compiles a flow that is about to run, and shows its warnings and errors. */
export function compileAndReport(flow: string, cwd: string, { json }: JsonOption = {}): Plan | undefined {
  const { plan, diagnostics } = loadFlow(flow, cwd);
  for (const diagnostic of diagnostics)
    report(`${renderDiagnostic(diagnostic, colorsFor(process.stderr))}\n`);
  if (!plan && json) printJson({ error: { message: new CompileError(diagnostics).message } });
  return plan;
}
