import { chartOf } from '../../client/display/chart';
import { drawing } from '../../client/display/drawing';
import { mermaidOf } from '../../client/display/mermaid';
import { loadFlow } from '../../client/flows';
import { fullMessage } from '../../dsl';
import { EXIT, type ExitCode } from '../exit';
import { diagnosticText } from '../terminal/diagnostics';
import { colorsFor, type JsonOption, print, printJson, report } from '../terminal/output';

interface GraphOptions extends JsonOption {
  mermaid?: boolean;
}

export default function graph(target: string, { json, mermaid }: GraphOptions): ExitCode {
  const { plan, diagnostics } = loadFlow(target, process.cwd());
  if (!plan) {
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    for (const error of errors) report(diagnosticText(error, process.stderr));
    const lines = errors.map((error) => `${error.file}:${error.line}:${error.column}: ${fullMessage(error)}`);
    if (json) printJson({ error: { message: lines.join('\n') } });
    return EXIT.usage;
  }
  if (json) {
    const chart = chartOf(plan);
    printJson(mermaid ? { ...chart, mermaid: mermaidOf(chart) } : chart);
  } else if (mermaid) print(mermaidOf(chartOf(plan)));
  else print(drawing(plan, process.stdout.columns || 80, colorsFor(process.stdout)));
  return EXIT.ok;
}
