import { chartOf } from '../../client/display/chart';
import { drawing } from '../../client/display/drawing';
import { mermaidOf } from '../../client/display/mermaid';
import { loadFlow } from '../../client/flows';
import { isError } from '../../dsl';
import { reportDiagnostics } from '../compile';
import { EXIT, type ExitCode } from '../exit';
import { colorsFor, type JsonOption, print, printJson } from '../terminal/output';

interface GraphOptions extends JsonOption {
  mermaid?: boolean;
}

export default function graph(target: string, { json, mermaid }: GraphOptions): ExitCode {
  const { plan, diagnostics } = loadFlow(target, process.cwd());
  if (!plan) {
    reportDiagnostics(diagnostics.filter(isError), { json });
    return EXIT.usage;
  }
  if (json) {
    const chart = chartOf(plan);
    printJson(mermaid ? { ...chart, mermaid: mermaidOf(chart) } : chart);
  } else if (mermaid) print(mermaidOf(chartOf(plan)));
  else print(drawing(plan, process.stdout.columns || 80, colorsFor(process.stdout)));
  return EXIT.ok;
}
