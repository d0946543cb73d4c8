import type { Command } from 'commander';
import { addParam, amount, count, integer } from '../arguments';
import { command, DETACH, fallbackOption, HEADLESS } from './command';

export function addRunCommands(program: Command): void {
  program.commandsGroup('Run flows (<run> is an id, the start of one, or `last`):');
  const starting = (one: Command): Command =>
    one
      .option('-p, --param <NAME=value>', 'set a parameter', addParam)
      .option('--detach', DETACH)
      .option('--headless', `apply fallbacks at once, ${HEADLESS}`)
      .addOption(fallbackOption())
      .option('--budget <USD>', 'what it may spend before it asks', amount);
  starting(
    command(
      program,
      'run <flow>',
      'run a file, a flow by its name, or - for stdin',
      () => import('../commands/run'),
    ),
  )
    .option('--id <id>', 'name the run, or attach to it if it is open')
    .option('--queue <name>', "wait for a place in this queue of the project's")
    .option('--priority <number>', 'in the queue, higher goes first (default 0)', integer)
    .option('--concurrency <count>', "how many of the queue's runs go on at once (default 1)", count)
    .option('--dry-run', 'show the steps, agents and models, and start nothing');
  starting(
    command(program, 'resume <run>', 'go on with a run that has ended', () => import('../commands/resume')),
  )
    .option('--from <step>', 'run this step again, and all after it')
    .option('--skip', 'pass over the step that failed')
    .option('--flow <file>', 'use an edited flow, and keep the steps that are unchanged');
  command(program, 'ls', 'list runs, newest first', () => import('../commands/ls'))
    .option('--here', "only this project's")
    .option('--open', 'only those that have not ended')
    .option('-n, --limit <count>', 'at most this many', count)
    .option('--all', 'not only the latest 50');
  command(program, 'status <run>', 'show where a run stands', () => import('../commands/status'));
  command(program, 'watch <run>', 'follow a run to its end', () => import('../commands/watch')).option(
    '--headless',
    HEADLESS,
  );
  command(
    program,
    'logs <run> [step]',
    'show what steps printed, said and did',
    () => import('../commands/logs'),
  ).option('-f, --follow', 'go on until the run ends');
  command(program, 'cancel <run>', 'stop a run and its processes', () => import('../commands/cancel'));
  command(program, 'ui', 'open the dashboard in a browser', () => import('../commands/ui'))
    .option('--port <port>', 'default: 7433, or any if that is taken')
    .option('--host <address>', 'listen there, not only on loopback')
    .option('--no-open', 'only print the address');
}
