import { counted } from '../../display/words';
import { isError } from '../../dsl';
import { openWorkspace } from '../../features';
import { checkFlows } from '../../project/check';
import { expandFolders } from '../../project/flow-files';
import { EXIT, type ExitCode } from '../exit';
import { diagnosticJson, diagnosticText } from '../terminal/diagnostics';
import { colorsFor, type JsonOption, print, printJson } from '../terminal/output';

export default function check(targets: string[], { json }: JsonOption): ExitCode {
  const workspace = openWorkspace();
  const flows = expandFolders(targets, workspace.cwd);
  const diagnostics = checkFlows(flows, workspace);
  const errors = diagnostics.filter(isError).length;
  if (json) printJson(diagnostics.map(diagnosticJson));
  else {
    for (const diagnostic of diagnostics) print(diagnosticText(diagnostic, process.stdout));
    print(summary(flows.length, errors, diagnostics.length - errors));
  }
  return errors > 0 ? EXIT.usage : EXIT.ok;
}

function summary(flows: number, errors: number, warnings: number): string {
  const colors = colorsFor(process.stdout);
  const found = [errors > 0 && counted(errors, 'error'), warnings > 0 && counted(warnings, 'warning')].filter(
    Boolean,
  );
  const mark = errors > 0 ? colors.red('✗') : colors.green('✓');
  return `${mark} ${counted(flows, 'flow')} checked: ${found.join(', ') || 'no problems'}`;
}
