import { once } from 'node:events';
import { type Command, Option } from '@commander-js/extra-typings';
import openBrowser from 'open';
import { dryRun } from '../../client/dry-run';
import { serveDashboard } from '../../dashboard/server';
import { printable, printableLine } from '../../display/printable';
import { markdownOf } from '../../features/events/ci/markdown';
import type { LogEntry, StartOptions } from '../../index';
import { UsageError } from '../../project/errors';
import { runEphemeral } from '../ci/ephemeral';
import {
  addParam,
  amount,
  command,
  count,
  DETACH,
  exitWith,
  fallbackOption,
  HEADLESS,
  integer,
} from '../command';
import { compileAndReport } from '../compile';
import { checkSample, sampleEvent } from '../events/sample';
import { EXIT } from '../exit';
import { cancelAndReport } from '../follow/cancel';
import { follow } from '../follow/follow';
import { chooseVariables } from '../follow/variables';
import { askForParams } from '../params';
import { withTenuto } from '../session';
import { FileNews } from '../snapshots/checkpoints';
import { dryRunText } from '../terminal/dry-run';
import { nextSteps } from '../terminal/failure';
import { printLogs } from '../terminal/logs';
import { colorsFor, print, printJson, report } from '../terminal/output';
import { type ListedRun, runTable, statusText } from '../terminal/runs';
import { commandLine } from '../terminal/words';

const DEFAULT_LIMIT = 50;

export function addRunCommands(program: Command): void {
  program.commandsGroup('Run flows (<run> is an id, the start of one, or `last`):');
  addRun(program);
  addResume(program);
  addLs(program);
  addStatus(program);
  addWatch(program);
  addLogs(program);
  addCancel(program);
  addUi(program);
}

/** A command with the options of all that start a run. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- commander works it out from the options
export function startingCommand<Usage extends string>(parent: Command, usage: Usage, description: string) {
  return command(parent, usage, description)
    .option('-p, --param <NAME=value>', 'set a parameter', addParam)
    .option('--detach', DETACH)
    .option('--headless', `apply fallbacks at once, ${HEADLESS}`)
    .addOption(fallbackOption())
    .option('--budget <USD>', 'what it may spend before it asks', amount);
}

function addRun(parent: Command): void {
  startingCommand(parent, 'run <flow>', 'run a file, a flow by its name, or - for stdin')
    .option('--id <id>', 'name the run, or attach to it if it is open')
    .option('--queue <name>', "wait for a place in this queue of the project's")
    .option('--priority <number>', 'in the queue, higher goes first (default 0)', integer)
    .option('--concurrency <count>', "how many of the queue's runs go on at once (default 1)", count)
    .option('--event <JSON>', 'a sample event, for a flow with @on', sampleEvent)
    .addOption(
      new Option('--ephemeral', 'use a server of its own, and leave no process behind').conflicts([
        'detach',
        'queue',
      ]),
    )
    .option('--dry-run', 'show the steps, agents and models, and start nothing')
    .action(
      exitWith((flow, options) =>
        withTenuto(async (tenuto) => {
          const compiled = compileAndReport(flow, tenuto.workspace, options);
          if (!compiled) return EXIT.usage;
          const { param: params = {}, headless: unattended, fallback, budget: budgetUsd, id, json } = options;
          const queue = queueOf(options.queue, options.priority, options.concurrency);
          if (options.dryRun) {
            const preview = dryRun(compiled, tenuto.workspace, { params, unattended, fallback, budgetUsd });
            if (json) printJson(preview);
            else print(dryRunText(preview));
            return EXIT.ok;
          }

          checkSample(compiled, options.event);
          const attached = options.ephemeral ? undefined : await tenuto.attach(id);
          const start = {
            params: attached ? params : await askForParams(params, compiled, options),
            event: options.event,
            unattended,
            fallback,
            budgetUsd,
            id,
            queue,
            followed: !options.detach,
          };
          if (options.ephemeral) return runEphemeral(tenuto.workspace, compiled, start, options);
          const handle = attached ?? (await tenuto.start(compiled, start));
          if (compiled.schedule)
            report(`This runs it once. To run it on its schedule: ${commandLine('schedule', 'add', flow)}`);
          if (queue) report(`It waits in the queue ${queue.name}. \`tenuto ls\` shows its place.`);
          return follow(tenuto, handle, options);
        }),
      ),
    );
}

function queueOf(name?: string, priority?: number, concurrency?: number): StartOptions['queue'] {
  if (name !== undefined) return { name, priority, concurrency };
  if ((priority ?? concurrency) !== undefined)
    throw new UsageError('--priority and --concurrency need --queue');
  return undefined;
}

function addResume(parent: Command): void {
  startingCommand(parent, 'resume <run>', 'go on with a run that has ended')
    .option('--from <step>', 'run this step again, and all after it')
    .option('--keep-files', 'with --from, leave what the agents that run again have changed')
    .option('--skip', 'pass over the step that failed')
    .option('--flow <file>', 'use an edited flow, and keep the steps that are unchanged')
    .action(
      exitWith((run, options) =>
        withTenuto(async (tenuto) => {
          const { from, skip, param: params, headless: unattended, fallback, budget: budgetUsd } = options;
          const flow =
            options.flow === undefined
              ? undefined
              : compileAndReport(options.flow, tenuto.workspace, options);
          if (options.flow !== undefined && !flow) return EXIT.usage;
          const edited = flow ? undefined : await tenuto.editedFlow(run);
          if (edited)
            report(
              printable(`${edited.file} has changed. The run keeps its old flow, unless you give --flow.`),
            );
          const variables = await chooseVariables(tenuto, run, options);
          if (!variables) return EXIT.interrupted;
          const handle = await tenuto.resume(run, {
            ...variables,
            from,
            keepFiles: options.keepFiles,
            skip,
            flow,
            params,
            unattended,
            fallback,
            budgetUsd,
            followed: !options.detach,
          });
          return follow(tenuto, handle, options);
        }),
      ),
    );
}

function addLs(parent: Command): void {
  command(parent, 'ls', 'list runs, newest first')
    .option('--here', "only this project's")
    .option('--open', 'only those that have not ended')
    .option('-n, --limit <count>', 'at most this many', count)
    .option('--all', 'not only the latest 50')
    .action(
      exitWith(async ({ json, here, open, limit: given, all }) => {
        const limit = given ?? (all || json ? Infinity : DEFAULT_LIMIT);
        const runs = await withTenuto(async (tenuto): Promise<ListedRun[]> => {
          const listed = await tenuto.list({ here, open, limit });
          if (!listed.some(({ status }) => status === 'running')) return listed;
          const places = await tenuto.queues.positions();
          return listed.map((run) => ({ ...run, queue: places.get(run.id) }));
        });
        if (json) printJson(runs);
        else if (runs.length === 0) report('No runs. Start one with `tenuto run <file>`.');
        else print(runTable(runs));
        if (!json && runs.length === limit) report(`These are the latest ${limit}. --all lists every run.`);
        return EXIT.ok;
      }),
    );
}

function addStatus(parent: Command): void {
  command(parent, 'status <run>', 'show where a run stands')
    .addOption(new Option('--markdown', 'as a summary for a comment on GitHub').conflicts('json'))
    .action(
      exitWith((name, { json, markdown }) =>
        withTenuto(async (tenuto) => {
          const found = (await tenuto.findEphemeral(name)) ?? (await tenuto.find(name));
          const isKept = 'run' in found;
          const run = isKept ? found.run : await found.status();
          if (json) printJson(run);
          else if (markdown) print(markdownOf(run, tenuto.workspace.environment));
          else if (isKept) print(statusText({ ...run, questions: [] }, found.flow, null));
          else {
            const files = await new FileNews(tenuto, colorsFor(process.stdout)).lines(run);
            const next = run.status === 'failed' ? nextSteps(run) : [];
            print(statusText(run, await found.plan(), tenuto.services.uiUrl(run.id), files, next));
          }
          return EXIT.ok;
        }),
      ),
    );
}

function addWatch(parent: Command): void {
  command(parent, 'watch <run>', 'follow a run to its end')
    .option('--headless', HEADLESS)
    .action(
      exitWith((run, options) =>
        withTenuto(async (tenuto) => follow(tenuto, await tenuto.find(run), options)),
      ),
    );
}

function addLogs(parent: Command): void {
  command(parent, 'logs <run> [step]', 'show what steps printed, said and did')
    .option('-f, --follow', 'go on until the run ends')
    .option('--failed', 'only the steps that failed')
    .action(
      exitWith((run, step, { json, follow, failed }) =>
        withTenuto(async (tenuto) => {
          const entries = (await tenuto.find(run)).logs({ step, follow, failed });
          if (json) printJson(await collect(entries));
          else await printLogs(entries);
          return EXIT.ok;
        }),
      ),
    );
}

async function collect(entries: AsyncIterable<LogEntry>): Promise<LogEntry[]> {
  const all: LogEntry[] = [];
  for await (const entry of entries) all.push(entry);
  return all;
}

function addCancel(parent: Command): void {
  command(parent, 'cancel <run>', 'stop a run and its processes')
    .option('--force', 'end it at once, without its clean-up')
    .action(
      exitWith(async (name, { json, force }) => {
        const run = await withTenuto(async (tenuto) => cancelAndReport(await tenuto.find(name), force));
        const cancelled = run.status === 'cancelled';
        if (json) printJson(run);
        report(
          `${printableLine(run.id)} ${cancelled ? 'is cancelled' : `had already ended: it is ${run.status}`}.`,
        );
        return cancelled ? EXIT.ok : EXIT.failed;
      }),
    );
}

function addUi(parent: Command): void {
  command(parent, 'ui', 'open the dashboard in a browser')
    .option('--port <port>', 'default: 7433, or any if that is taken')
    .option('--host <address>', 'listen there, not only on loopback')
    .option('--no-open', 'only print the address')
    .action(
      exitWith(async ({ json, host, port, open: mayOpen }) => {
        if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536))
          throw new UsageError('--port is a number from 0 to 65535');
        if (host === '') throw new UsageError('--host is a name or an address');
        const dashboard = await serveDashboard({
          host,
          port: port === undefined ? undefined : Number(port),
          onNotice: (notice) => report(printable(notice)),
        });
        const { url } = dashboard;
        const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
        if (json) printJson({ url });
        else {
          print(url);
          report(
            'Whoever has this address can run commands as you. Ctrl-C stops the dashboard, and runs go on.',
          );
        }
        // With no browser, the address is there to copy.
        if (mayOpen && !json && process.stdout.isTTY) await openBrowser(url).catch(() => undefined);
        await stopped;
        await dashboard.close();
        // A feed may be in the middle of a call that would connect again.
        process.exit(EXIT.ok);
      }),
    );
}
