import { type Command, Option } from 'commander';
import { amount, count } from '../arguments';
import { command, DETACH, HEADLESS } from './command';

export function addPlanCommands(program: Command): void {
  program.commandsGroup('Development plans:');
  const plan = program
    .command('plan')
    .description('play a plan of tasks through, each verified and merged')
    .helpCommand(false);
  command(
    plan,
    'prepare <goal...>',
    'write a plan for a goal, or for a document',
    () => import('../commands/plan-prepare'),
  )
    .option('--name <name>', "the plan's name")
    .option('--headless', 'defer every decision')
    .option('--detach', DETACH);
  command(plan, 'ready [plan]', 'check a plan, and run nothing', () => import('../commands/plan-ready'));
  command(plan, 'run [plan]', 'run the tasks that are not merged yet', () => import('../commands/plan-run'))
    .option('-y, --yes', 'endorse it now')
    .addOption(
      new Option('--mode <mode>', 'when it stops for you')
        .choices(['phase', 'deviation', 'autonomous'])
        .default('phase'),
    )
    .option('--parallel <count>', 'how many tasks run at once', count)
    .option('--budget <USD>', 'what it may spend before it asks', amount)
    .option('--detach', DETACH)
    .option('--headless', HEADLESS);
  command(
    plan,
    'status [plan]',
    'show what waits for you, and how each task went',
    () => import('../commands/plan-status'),
  );
  command(
    plan,
    'done [line...]',
    'close reviews and decisions: 1-6 done, 8 ticket',
    () => import('../commands/plan-done'),
  )
    .option('--plan <plan>', 'if several have some')
    .option('--undo', 'open again what the last line closed');
  command(
    plan,
    'clean [plan]',
    'remove worktrees and merged branches',
    () => import('../commands/plan-clean'),
  )
    .option('--force', "also the tasks' work that is not merged")
    .option('--dry-run', 'only say what would go');
  command(
    plan,
    'message [text]',
    "in a task's worktree, tell the other tasks something",
    () => import('../commands/plan-message'),
  ).option('--to <task>', 'only this one');
}
