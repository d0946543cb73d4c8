import { chartOf } from '../../display/chart';
import { drawing } from '../../display/drawing';
import { mermaidOf } from '../../display/mermaid';
import { isError } from '../../dsl';
import { openWorkspace } from '../../features';
import { loadFlow } from '../../project/flows';
import { reportDiagnostics } from '../compile';
import { EXIT, type ExitCode } from '../exit';
import { colorsFor, type JsonOption, print, printJson } from '../terminal/output';

interface GraphOptions extends JsonOption {
  mermaid?: boolean;
}

export default function graph(target: string, { json, mermaid }: GraphOptions): ExitCode {
  const { compiled, diagnostics } = loadFlow(target, openWorkspace());
  if (!compiled) {
    reportDiagnostics(diagnostics.filter(isError), { json });
    return EXIT.usage;
  }
  if (json) {
    const chart = chartOf(compiled);
    printJson(mermaid ? { ...chart, mermaid: mermaidOf(chart) } : chart);
  } else if (mermaid) print(mermaidOf(chartOf(compiled)));
  else print(drawing(compiled, process.stdout.columns || 80, colorsFor(process.stdout)));
  return EXIT.ok;
}
