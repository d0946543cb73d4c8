import { type Command, Option } from '@commander-js/extra-typings';
import { printable, printableLine } from '../../display/printable';
import { openWorkspace } from '../../features';
import { CREATE_FLOW, DO_FLOW } from '../../features/sentences';
import { copyFlow } from '../../project/copy-flow';
import { UsageError } from '../../project/errors';
import { readFlow } from '../../project/flow-files';
import { type FlowInfo, listFlows } from '../../project/flow-list';
import { suggest } from '../../project/suggestions';
import { command, DETACH, exitWith, HEADLESS } from '../command';
import { EXIT } from '../exit';
import { launch, sentenceOf } from '../launch';
import { table, widthOf } from '../terminal/layout';
import { print, printJson, report } from '../terminal/output';
import { commandLine } from '../terminal/words';

const CHOICES = { save: 'Save', run: 'Run', schedule: 'Schedule' };

export function addSentenceCommands(program: Command): void {
  program.commandsGroup('Say what you want:');
  addDo(program);
  addCreate(program);
  addFlows(program);
}

function addDo(parent: Command): void {
  command(parent, 'do <request...>', 'run the lightest flow that fits, or answer a run')
    .option('-y, --yes', 'start without showing the choice first')
    .option('--detach', DETACH)
    .option('--headless', HEADLESS)
    .action(
      exitWith((words, options) => {
        const { yes = false, headless = false } = options;
        const params = { REQUEST: sentenceOf(words), AGREED: yes, UNATTENDED: headless };
        return launch(DO_FLOW.path, { params, presentation: DO_FLOW.presentation }, options);
      }),
    );
}

function addCreate(parent: Command): void {
  command(parent, 'create <wish...>', 'write a flow and its test')
    .option('--edit <flow>', 'change this flow, and show the difference')
    .addOption(
      new Option('--then <action>', 'do this with the result, and do not ask').choices([
        'save',
        'run',
        'schedule',
      ]),
    )
    .option('--detach', DETACH)
    .option('--headless', `leave the interview to the model, ${HEADLESS}`)
    .action(
      exitWith((words, { edit, then, ...options }) => {
        const params = {
          WISH: sentenceOf(words),
          EDIT: edit === undefined ? '' : readFlow(edit, openWorkspace()).file,
          THEN: then ? CHOICES[then] : '',
          UNATTENDED: options.headless ?? false,
        };
        return launch(CREATE_FLOW.path, { params, presentation: CREATE_FLOW.presentation }, options);
      }),
    );
}

function addFlows(parent: Command): void {
  command(parent, 'flows [flow]', 'list the flows that have a name, or show one')
    .option('--all', 'also the stages of other flows')
    .option('--copy', 'save it in workflows/, to change it')
    .action(
      exitWith((name, { json, all, copy }) => {
        const workspace = openWorkspace();
        const known = listFlows(workspace);
        if (name === undefined) {
          if (copy) throw new UsageError('say which flow to copy');
          const shown = known.filter(({ origin, weight }) => all || json || weight || origin !== 'bundled');
          if (json) printJson(shown.map(({ text, ...flow }) => flow));
          else
            print(table([['NAME', 'WEIGHT', 'FROM', 'DOES'], ...shown.map(rowOf)], widthOf(process.stdout)));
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
      }),
    );
}

function rowOf({ name, weight, origin, description, problem }: FlowInfo): string[] {
  return [name, weight ?? '', origin, problem ? `Cannot run: ${problem}` : description].map(printableLine);
}
