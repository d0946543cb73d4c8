import { randomBytes, randomUUID } from 'node:crypto';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Engine } from '../../../client/engine';
import { workerName } from '../../../client/local/worker';
import { choose, type Kept, type ScheduleOptions } from '../../../client/schedules/choices';
import { soon } from '../../../client/schedules/schedules';
import { fileOf, sourceOf } from '../../../client/schedules/source';
import {
  environmentOf,
  removeScheduleEnvironment,
  saveScheduleEnvironment,
  wakeScheduled,
} from '../../../client/schedules/workers';
import { inputFor } from '../../../client/start';
import type { EventFilter } from '../../../dsl/triggers/trigger';
import { TenutoError, UsageError } from '../../../project/errors';
import { compileSource, type FlowSource } from '../../../project/flows';
import type { Workspace } from '../../../project/workspace';
import { TASK_QUEUE_PREFIX } from '../../../protocol/names';
import { Lock } from '../../../storage/lock';
import { newAddress, parseAddress } from './address';
import { Backlog } from './backlog';
import { type Definition, FORMAT, TriggerFolder } from './definition';
import { Progress } from './progress';
import { sourceFor } from './sources';
import { summarize, type TriggerSummary } from './summary';

const SECRET_VARIABLE = 'TENUTO_WEBHOOK_SECRET';
const SHORTEST_SECRET = 16;

export interface TriggerOptions extends ScheduleOptions {
  /** Where all of the project's triggers take webhooks: a port, or `HOST:PORT`. */
  listen?: string;
  /** Makes a new secret for its webhooks. The old one stops working. */
  newSecret?: boolean;
}

export interface AddedTrigger extends TriggerSummary {
  /** It was there before. */
  updated: boolean;
  /** What it has from then, and was not given now. */
  kept: Kept;
  warnings: string[];
  webhook: { url: string; secret: string } | null;
}

interface Stored {
  taskQueue: string;
  folder: TriggerFolder;
  definition: Definition;
}

/** Flows with `@on`. They are kept in the home folder, and the project's worker runs them. */
export class Triggers {
  constructor(
    private readonly engine: Engine,
    private readonly workspace: Workspace,
  ) {}

  /** Adding a flow again replaces its compiled flow. Its events, and what is not given now, are kept. */
  async add(flow: FlowSource, options: TriggerOptions = {}): Promise<AddedTrigger> {
    const { engine } = this;
    const { home, taskQueue } = engine;
    const compiled = compileSource(flow, this.workspace);
    const { name, trigger } = compiled;
    if (compiled.schedule) throw new UsageError(`${name} has \`@schedule\`, so use \`tenuto schedule add\``);
    if (!trigger)
      throw new UsageError(`${name} has no trigger. Start it with a line such as @on(file="inbox/*.md")`);
    if (engine.onlySubmits)
      throw new UsageError('a trigger needs a worker on this machine. Join the pool with `tenuto up` first');
    const { receiving } = sourceFor(trigger.on);
    if (!receiving && (options.listen !== undefined || options.newSecret))
      throw new UsageError(`${name} takes no webhooks, so it has no address and no secret`);
    const listen = options.listen === undefined ? undefined : parseAddress(options.listen);
    const folder = this.folderOf(taskQueue);
    // If the engine cannot start, nothing is added.
    const worker = { taskQueue, project: this.workspace.project };
    await engine.call((client) => client.workflowService.getSystemInfo({}), { worker });

    const added = await Lock.during(join(folder.path, 'lock'), async () => {
      const earlier = folder.read(TriggerFolder.keyOf(name));
      const chosen = choose(engine, this.workspace, compiled, options, earlier);
      const { budgetUsd, fallback, sealed, warnings } = chosen;
      // `{event.path}` is relative to the project, and must work as it is.
      const workspace =
        trigger.on.source === 'file' ? chosen.workspace.at(this.workspace.project) : chosen.workspace;
      const params = (await options.completeParams?.(chosen.params)) ?? chosen.params;
      // Each run gets its own event in place of this one.
      const request = { params, event: {}, budgetUsd, fallback, unattended: true };
      const input = await inputFor(engine, workspace, compiled, request, '', sealed);
      const id = earlier?.id ?? this.newId(name);
      const setting = {
        ...input.setting,
        environment: environmentOf(engine, taskQueue, savedAs(id)),
        secrets: [...input.setting.secrets, ...sealed],
      };
      const file = fileOf(compiled, this.workspace.cwd);
      const { [SECRET_VARIABLE]: given, ...shell } = chosen.workspace.environment.shell;
      const definition: Definition = {
        format: FORMAT,
        id,
        life: earlier?.life ?? randomUUID(),
        revision: randomUUID(),
        input: { ...input, plan: { ...compiled, trigger }, setting },
        params: Object.keys(params),
        file: file === undefined ? undefined : sourceOf(file, { ...this.workspace, cwd: workspace.cwd }),
        secret: receiving && secretOf(given, options.newSecret ? undefined : earlier?.secret),
        ...(await this.beginning(trigger.on, workspace, folder, earlier)),
      };
      if (receiving)
        await folder.saveAddress(listen ?? folder.address() ?? (await newAddress(folder.path, this.ports())));
      await saveScheduleEnvironment(engine, taskQueue, savedAs(id), { shell, dotenv: {} });
      await folder.save(definition);
      const kept = { ...chosen.kept, folder: chosen.kept.folder && trigger.on.source !== 'file' };
      return { definition, updated: earlier !== undefined, kept, warnings };
    });

    const { definition, ...rest } = added;
    await wakeScheduled(engine);
    const progress = new Progress(folder.eventsOf(definition));
    if (!(await soon(() => progress.status().revision === definition.revision)))
      rest.warnings.push(
        `the worker has not taken it up yet. See ${home.worker(this.workerOf(taskQueue)).file('log')}`,
      );
    const summary = await summarize(engine, folder, definition);
    const { secret = '' } = definition;
    return { ...summary, ...rest, webhook: summary.webhook && { ...summary.webhook, secret } };
  }

  async list({ here }: { here?: boolean } = {}): Promise<TriggerSummary[]> {
    const { engine, workspace } = this;
    await wakeScheduled(engine);
    const all = await Promise.all(
      this.stored().map(({ folder, definition }) => summarize(engine, folder, definition)),
    );
    return all
      .filter(({ project }) => !here || project === workspace.project)
      .sort((left, right) => left.id.localeCompare(right.id));
  }

  /** `name` is a trigger's id, or a flow of this project. Its open runs go on, and its waiting events are dropped. */
  async remove(name: string): Promise<{ id: string; dropped: number }> {
    const { taskQueue, folder, definition } = this.find(name);
    return Lock.during(join(folder.path, 'lock'), async () => {
      const dropped = new Backlog(folder.eventsOf(definition)).waiting.size;
      await folder.remove(definition);
      await removeScheduleEnvironment(this.engine, taskQueue, savedAs(definition.id));
      return { id: definition.id, dropped };
    });
  }

  /** A trigger that watches what it did before goes on from where it was. */
  private async beginning(
    on: EventFilter,
    { project, cwd, variables }: Workspace,
    folder: TriggerFolder,
    earlier?: Definition,
  ): Promise<Pick<Definition, 'since' | 'firstCursor'>> {
    const before = earlier?.input.plan.trigger.on;
    if (earlier && isDeepStrictEqual(before, JSON.parse(JSON.stringify(on))))
      return { since: earlier.since, firstCursor: earlier.firstCursor };
    const { polling } = sourceFor(on);
    const since = Date.now();
    const site = {
      on,
      home: this.engine.home,
      project,
      cwd,
      variables,
      since,
      signal: new AbortController().signal,
    };
    const handedOver =
      earlier && before?.source === on.source
        ? {
            on: before,
            cursor: polling?.cursor.parse(new Progress(folder.eventsOf(earlier)).position(earlier).cursor),
          }
        : undefined;
    return { since, firstCursor: await polling?.begin(site, handedOver) };
  }

  private find(name: string): Stored {
    const all = this.stored();
    const flow = basename(name, '.flow');
    const isId = name.includes('/') && !name.endsWith('.flow');
    const ours = all.filter(({ taskQueue }) => taskQueue === this.engine.taskQueue);
    const found = isId
      ? all.find(({ definition }) => definition.id === name)
      : (ours.find(({ definition }) => definition.input.plan.name === flow) ??
        ours.find(({ definition }) => basename(definition.input.plan.file, '.flow') === flow));
    if (found) return found;
    const known = all.map(({ definition }) => definition.id).join(', ');
    const problem = isId ? `no trigger has the id ${name}` : `this project has no trigger called ${name}`;
    throw new TenutoError(known ? `${problem}. There are: ${known}` : problem);
  }

  /** Another project's folder may have the same name. */
  private newId(flow: string): string {
    const usual = `${basename(this.workspace.project)}/${flow}`;
    const isTaken = this.stored().some(({ definition }) => definition.id === usual);
    return isTaken ? `${this.engine.taskQueue.slice(TASK_QUEUE_PREFIX.length)}/${flow}` : usual;
  }

  /** Of every project. The home may also have workers for other clusters. */
  private stored(): Stored[] {
    const { home } = this.engine;
    return home.workerNames().flatMap((name) => {
      const taskQueue = home.worker(name).state()?.taskQueue ?? name;
      const folder = this.folderOf(taskQueue);
      return name === this.workerOf(taskQueue)
        ? folder.all().map((definition) => ({ taskQueue, folder, definition }))
        : [];
    });
  }

  private ports(): number[] {
    const { home } = this.engine;
    return home.workerNames().flatMap((name) => new TriggerFolder(home, name).address()?.port ?? []);
  }

  private folderOf(taskQueue: string): TriggerFolder {
    return new TriggerFolder(this.engine.home, this.workerOf(taskQueue));
  }

  private workerOf(taskQueue: string): string {
    return workerName(taskQueue, this.engine.remote);
  }
}

/** Its variables are saved as a schedule's are, so the same things keep its worker up and bring it back. */
function savedAs(id: string): string {
  return `trigger ${id}`;
}

function secretOf(given: string | undefined, earlier: string | undefined): string {
  if (given && given.length < SHORTEST_SECRET)
    throw new UsageError(`${SECRET_VARIABLE} must have at least ${SHORTEST_SECRET} characters`);
  return given || earlier || `whsec_${randomBytes(33).toString('base64')}`;
}
