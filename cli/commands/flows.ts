import { printable, printableLine } from '../../display/printable';
import { openWorkspace } from '../../features';
import { copyFlow } from '../../project/copy-flow';
import { UsageError } from '../../project/errors';
import { type FlowInfo, listFlows } from '../../project/flow-list';
import { suggest } from '../../project/suggestions';
import { EXIT, type ExitCode } from '../exit';
import { table, widthOf } from '../terminal/layout';
import { type JsonOption, print, printJson, report } from '../terminal/output';
import { commandLine } from '../terminal/words';

interface Options extends JsonOption {
  all?: boolean;
  copy?: boolean;
}

export default function flows(name: string | undefined, { json, all, copy }: Options): ExitCode {
  const workspace = openWorkspace();
  const known = listFlows(workspace);
  if (name === undefined) {
    if (copy) throw new UsageError('say which flow to copy');
    const shown = known.filter(({ origin, weight }) => all || json || weight || origin !== 'bundled');
    if (json) printJson(shown.map(({ text, ...flow }) => flow));
    else print(table([['NAME', 'WEIGHT', 'FROM', 'DOES'], ...shown.map(rowOf)], widthOf(process.stdout)));
    return EXIT.ok;
  }
  const flow = known.find((one) => one.name === name);
  if (!flow)
    throw new UsageError(
      `there is no flow \`${name}\`${suggest(
        name,
        known.map((one) => one.name),
      )}`,
    );
  if (copy) {
    const files = copyFlow(flow, workspace);
    if (json) printJson({ files });
    else print(files.map((file) => `Wrote ${printableLine(file)}`).join('\n'));
  } else if (json) printJson(flow);
  else {
    print(printable(flow.text.trimEnd()));
    const params = flow.params.flatMap((param) =>
      param.default === undefined ? ['-p', `${param.name}=…`] : [],
    );
    report(`\nTo run it: ${commandLine('run', name, ...params)}`);
  }
  return EXIT.ok;
}

function rowOf({ name, weight, origin, description, problem }: FlowInfo): string[] {
  return [name, weight ?? '', origin, problem ? `Cannot run: ${problem}` : description].map(printableLine);
}
