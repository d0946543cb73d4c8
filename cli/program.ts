import { Command, Option } from 'commander';
import { VERSION } from '../client/version';
import { addParam, amount, count, integer } from './arguments';
import type { ExitCode } from './exit';

type Loader = () => Promise<{ default: (...args: never[]) => ExitCode | Promise<ExitCode> }>;

/** Every command and its flags. Each is loaded only when it runs, so that `check` and `--help` start fast. */
export function createProgram(): Command {
  const program = new Command('tenuto')
    .description('Durable AI-agent workflows, on Temporal')
    .version(VERSION)
    .helpCommand(false)
    .exitOverride()
    .configureHelp({
      subcommandTerm: (one) => `${one.name()} ${one.usage().replace('[options]', '').trim()}`,
    });

  function command(usage: string, description: string, load: Loader, parent = program): Command {
    return parent
      .command(usage)
      .description(description)
      .option('--json', 'print one JSON value and nothing else')
      .action(async (...args: unknown[]) => {
        process.exitCode = await (await load()).default(...(args as never[]));
      });
  }

  const fallbackOption = (): Option =>
    new Option('--fallback <action>', 'for checkpoints that name none').choices([
      'skip',
      'notify',
      'abort',
      'auto-approve',
    ]);
  const HEADLESS = 'ask nothing here, and exit 4 when only a person can move the run';

  program.commandsGroup('Run flows (<run> is an id, the start of one, or `last`):');
  const starting = (one: Command): Command =>
    one
      .option('-p, --param <NAME=value>', 'set a parameter', addParam)
      .option('--detach', 'start it, print its id and return')
      .option('--headless', `apply fallbacks at once, ${HEADLESS}`)
      .addOption(fallbackOption())
      .option('--budget <USD>', 'what it may spend before it asks', amount);
  starting(
    command('run <flow>', 'run a file, a flow by its name, or - for stdin', () => import('./commands/run')),
  )
    .option('--id <id>', 'name the run, or attach to it if it is open')
    .option('--queue <name>', "wait for a turn in this queue of the project's")
    .option('--priority <number>', 'in the queue, higher goes first (default 0)', integer)
    .option('--concurrency <count>', "how many of the queue's runs go on at once (default 1)", count)
    .option('--dry-run', 'show the steps, agents and models, and start nothing');
  starting(command('resume <run>', 'go on with a run that has ended', () => import('./commands/resume')))
    .option('--from <step>', 'run this step again, and all after it')
    .option('--skip', 'pass over the step that failed')
    .option('--flow <file>', 'use an edited flow, and keep the steps that are unchanged');
  command('ls', 'list runs, newest first', () => import('./commands/ls'))
    .option('--here', "only this project's")
    .option('--open', 'only those that have not ended')
    .option('-n, --limit <count>', 'at most this many', count)
    .option('--all', 'not only the latest 50');
  command('status <run>', 'show where a run stands', () => import('./commands/status'));
  command('watch <run>', 'follow a run to its end', () => import('./commands/watch')).option(
    '--headless',
    HEADLESS,
  );
  command(
    'logs <run> [step]',
    'show what steps printed, said and did',
    () => import('./commands/logs'),
  ).option('-f, --follow', 'go on until the run ends');
  command('cancel <run>', 'stop a run and its processes', () => import('./commands/cancel'));

  program.commandsGroup('Decide:');
  command('inbox', 'list open questions, oldest first', () => import('./commands/inbox')).option(
    '--here',
    "only this project's",
  );
  const decisions = {
    approve: 'let a run go on',
    reject: 'say no at a checkpoint',
    retry: 'have the step before run again',
  };
  for (const [name, description] of Object.entries(decisions)) {
    command(`${name} <run> [question]`, description, () => import('./commands/decide')).option(
      '-m, --message <note>',
      'add a note',
    );
  }
  command(
    'answer <run> <text> [text]',
    'answer in words; - reads them from stdin',
    () => import('./commands/answer'),
  ).usage('[options] <run> [question] <text>');

  program.commandsGroup('Agents:');
  const agents = command('agents', 'list, import, promote or add agents', () => import('./commands/agents'))
    // Commander gives a flag that both have to the parent, wherever it stands.
    .hook('preSubcommand', (parent, child) => void child.setOptionValue('json', parent.opts().json));
  const USER = 'in ~/.claude/agents/, for every project';
  command(
    'import <path>',
    "copy agent files, such as a plugin's",
    () => import('./commands/agents-import'),
    agents,
  )
    .option('--user', USER)
    .option('--force', 'replace agents of the same name');
  command(
    'promote <run> [name]',
    "keep a run's temporary agent as a file",
    () => import('./commands/agents-promote'),
    agents,
  )
    .option('--user', USER)
    .option('--force', 'replace an agent of the same name');
  command(
    'add <name>',
    'register an OpenAI-compatible endpoint',
    () => import('./commands/agents-add'),
    agents,
  )
    .requiredOption('--url <url>', 'what comes before /chat/completions')
    .option('--key-variable <NAME>', 'the variable that holds its key')
    .option('--model <model>', 'for steps that name none')
    .option('--price <in,out>', 'dollars for a million tokens, or 0')
    .option('--force', 'replace an endpoint of the same name');

  program.commandsGroup('Run unattended:');
  const schedule = program.command('schedule').description('add, ls, pause, resume, trigger or rm schedules');
  command(
    'add <flow>',
    "start or update a flow's @schedule",
    () => import('./commands/schedule-add'),
    schedule,
  )
    .option('-p, --param <NAME=value>', 'set a parameter', addParam)
    .addOption(fallbackOption())
    .option('--budget <USD>', 'what each run may spend before it asks', amount);
  command('ls', 'list schedules', () => import('./commands/schedule-ls'), schedule).option(
    '--here',
    "only this project's",
  );
  const changes = {
    pause: 'start no more runs',
    resume: 'start runs again',
    trigger: 'start a run now',
    rm: 'remove it; its runs go on',
  };
  for (const [name, description] of Object.entries(changes))
    command(`${name} <name>`, description, () => import('./commands/schedule-change'), schedule);
  const service = program.command('service').description('install or uninstall what keeps the engine up');
  command('install', 'start the engine at every login', () => import('./commands/service-install'), service);
  command('uninstall', 'stop doing so', () => import('./commands/service-uninstall'), service);

  program.commandsGroup('The engine (it starts by itself):');
  command('up', "start the server and this project's worker", () => import('./commands/up'));
  command('down', 'stop the server and all workers', () => import('./commands/down'));
  command('worker', "run this project's worker in the foreground", () => import('./commands/worker'));
  command('gc', 'remove blobs and logs that no run needs', () => import('./commands/gc')).option(
    '--dry-run',
    'only count them',
  );
  command('codec', 'let the Temporal UI read encrypted runs', () => import('./commands/codec'));
  command('doctor', 'check the set-up', () => import('./commands/doctor'));

  program.commandsGroup('Write flows (no server or key needed):');
  command('check <flows...>', 'report every problem in flows or folders', () => import('./commands/check'));
  command('graph <flow>', 'draw a flow', () => import('./commands/graph')).option(
    '--mermaid',
    'as a Mermaid flowchart',
  );
  command('fmt <flows...>', 'lay out flows or folders in place', () => import('./commands/fmt')).option(
    '--check',
    'change nothing, and exit 1 if a file would change',
  );
  command(
    'test [files...]',
    'run .flow.test files, or all in a folder',
    () => import('./commands/test'),
  ).option('--coverage', 'list the arms that no test took');

  return program;
}
