import { type Command, Option } from '@commander-js/extra-typings';
import { printable, printableLine } from '../../display/printable';
import { counted } from '../../display/words';
import { shortCommit } from '../../features/plans/branches';
import { relayedMessage } from '../../features/plans/client/relayed';
import { type PlanProblem, UsageError } from '../../index';
import { amount, command, count, DETACH, exitWith, HEADLESS } from '../command';
import { EXIT } from '../exit';
import { follow } from '../follow/follow';
import { launch, sentenceOf } from '../launch';
import { withTenuto } from '../session';
import { colorsFor, print, printJson, report } from '../terminal/output';
import { planStatusText } from './status';
import { itemLines } from './tasks';

const VERDICT_COLORS = {
  done: 'dim',
  ready: 'green',
  'ready with warnings': 'yellow',
  'not ready': 'red',
} as const;

export function addPlanCommands(program: Command): void {
  program.commandsGroup('Development plans:');
  const plan = program
    .command('plan')
    .description('play a plan of tasks through, each verified and merged')
    .helpCommand(false);
  addPrepare(plan);
  addReady(plan);
  addRun(plan);
  addStatus(plan);
  addDone(plan);
  addClean(plan);
  addMessage(plan);
}

function addPrepare(parent: Command): void {
  command(parent, 'prepare <goal...>', 'write a plan for a goal, or for a document')
    .option('--name <name>', "the plan's name")
    .option('--headless', 'defer every decision')
    .option('--detach', DETACH)
    .action(
      exitWith(async (goal, options) => {
        const code = await launch(
          'plan-prepare',
          { params: { GOAL: sentenceOf(goal), NAME: options.name ?? '' } },
          options,
        );
        if (code === EXIT.ok) report('Read the plan and change what you like. Then: tenuto plan run');
        return code;
      }),
    );
}

function addReady(parent: Command): void {
  command(parent, 'ready [plan]', 'check a plan, and run nothing').action(
    exitWith(async (target, { json }) => {
      const { plan, ready, merged, problems, phases } = await withTenuto((tenuto) =>
        tenuto.plans.ready(target),
      );
      if (json) printJson({ name: plan.name, ready, merged, problems, phases });
      else {
        const colors = colorsFor(process.stdout);
        const lines = phases.flatMap(({ name, verdict, problems: own }) => [
          `${printableLine(name)}: ${colors[VERDICT_COLORS[verdict]](verdict)}`,
          ...own.map(problemLine),
        ]);
        const tally = `${counted(plan.tasks.length, 'task')}${merged.length > 0 ? `, ${merged.length} merged` : ''}`;
        print([`${colors.bold(plan.name)}: ${tally}`, ...problems.map(problemLine), ...lines].join('\n'));
      }
      return ready ? EXIT.ok : EXIT.usage;
    }),
  );
}

function problemLine({ severity, message }: PlanProblem): string {
  const colors = colorsFor(process.stdout);
  return `  ${colors[severity === 'error' ? 'red' : 'yellow'](`${severity}:`)} ${printableLine(message)}`;
}

function addRun(parent: Command): void {
  command(parent, 'run [plan]', 'run the tasks that are not merged yet')
    .option('-y, --yes', 'endorse it now')
    .addOption(
      new Option('--mode <mode>', 'when it stops for you')
        .choices(['phase', 'deviation', 'autonomous'])
        .default('phase' as const),
    )
    .option('--parallel <count>', 'how many tasks run at once', count)
    .option('--budget <USD>', 'what it may spend before it asks', amount)
    .option('--detach', DETACH)
    .option('--headless', HEADLESS)
    .action(
      exitWith((plan, options) =>
        withTenuto(async (tenuto) => {
          const { yes: endorsed, mode, parallel, budget: budgetUsd } = options;
          const { handle, overview } = await tenuto.plans.run(plan, {
            endorsed,
            mode,
            parallel,
            budgetUsd,
            followed: !options.detach,
          });
          if (!overview) report('It is running already, as it was started.');
          else if (endorsed) report(`${printable(overview)}\n`);
          else if (options.detach) report('It waits for your endorsement: see `tenuto inbox`.');
          return follow(tenuto, handle, options);
        }),
      ),
    );
}

function addStatus(parent: Command): void {
  command(parent, 'status [plan]', 'show what waits for you, and how each task went').action(
    exitWith(async (plan, { json }) => {
      const status = await withTenuto((tenuto) => tenuto.plans.status(plan));
      if (json) printJson(status);
      else print(planStatusText(status));
      return EXIT.ok;
    }),
  );
}

function addDone(parent: Command): void {
  command(parent, 'done [line...]', 'close reviews and decisions: 1-6 done, 8 ticket')
    .option('--plan <plan>', 'if several have some')
    .option('--undo', 'open again what the last line closed')
    .action(
      exitWith(async (words, { plan, undo, json }) => {
        const line = words.join(' ');
        if (undo && line)
          throw new UsageError('--undo takes back the last line whole, so give it no numbers');
        const isUndo = undo || line === 'undo';
        const items = await withTenuto(({ plans }) => (isUndo ? plans.undo(plan) : plans.done(line, plan)));
        if (json) printJson(items);
        else print(itemLines(items, colorsFor(process.stdout)).join('\n'));
        report(
          isUndo
            ? `Opened ${counted(items.length, 'item')} again.`
            : `Closed ${counted(items.length, 'item')}. \`tenuto plan done --undo\` takes that back.`,
        );
        return EXIT.ok;
      }),
    );
}

function addClean(parent: Command): void {
  command(parent, 'clean [plan]', 'remove worktrees and merged branches')
    .option('--force', "also the tasks' work that is not merged")
    .option('--dry-run', 'only say what would go')
    .action(
      exitWith(async (plan, { json, force, dryRun }) => {
        const result = await withTenuto(({ plans }) => plans.clean(plan, { force, dryRun }));
        const verb = dryRun ? 'Would remove' : 'Removed';
        const lines = [
          `${verb} ${counted(result.worktrees.length, 'worktree')}.`,
          ...result.branches.map(({ branch, commit }) => `${verb} ${branch} (${shortCommit(commit)})`),
          ...result.kept.map(({ branch, why }) => `Kept ${branch}: ${why}`),
        ];
        if (json) printJson(result);
        else print(lines.map(printableLine).join('\n'));
        return EXIT.ok;
      }),
    );
}

function addMessage(parent: Command): void {
  command(parent, 'message [text]', "in a task's worktree, tell the other tasks something")
    .option('--to <task>', 'only this one')
    .action(
      exitWith(async (text, { to, json }) => {
        const messages =
          (await relayedMessage(text, to)) ?? (await withTenuto(({ plans }) => plans.message(text, to)));
        if (json) printJson({ messages });
        else print(printable(messages) || (text ? 'Sent.' : 'No messages.'));
        return EXIT.ok;
      }),
    );
}
