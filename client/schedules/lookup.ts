import { basename } from 'node:path';
import type { ScheduleDescription } from '@temporalio/client';
import { TenutoError } from '../../project/errors';
import { TASK_QUEUE_PREFIX } from '../../protocol/names';
import type { RunInput } from '../../protocol/schemas';
import type { Engine } from '../engine';
import { unlessMissing } from '../missing';

/** The schedule of a project's flow, or else the id that it would get. */
export async function scheduleOf(
  engine: Engine,
  project: string,
  flow: string,
): Promise<{ id: string; existing?: ScheduleDescription }> {
  const taskQueue = engine.queueOf(project);
  const usual = `${basename(project)}/${flow}`;
  // For when another project's folder has the same name.
  const unique = `${taskQueue.slice(TASK_QUEUE_PREFIX.length)}/${flow}`;
  const found = await Promise.all([usual, unique].map((id) => describe(engine, id)));
  const existing = found.find((one) => one?.action.taskQueue === taskQueue);
  return { id: existing?.scheduleId ?? (found[0] ? unique : usual), existing };
}

export function scheduleIds(engine: Engine): Promise<string[]> {
  return engine.call(async (client) => {
    const ids: string[] = [];
    for await (const { scheduleId } of client.schedule.list())
      if (scheduleId.includes('/')) ids.push(scheduleId);
    return ids.sort();
  });
}

/** Tenuto's own. A cluster may have others. */
export async function allSchedules(engine: Engine): Promise<ScheduleDescription[]> {
  const ids = await scheduleIds(engine);
  return (await Promise.all(ids.map((id) => describe(engine, id)))).filter(isOurs);
}

/** By its id, or by the name or the file of a flow of this project. */
export async function findSchedule(
  engine: Engine,
  project: string,
  name: string,
): Promise<ScheduleDescription> {
  const flow = basename(name, '.flow');
  const isId = name.includes('/') && !name.endsWith('.flow');
  const direct = isId ? await describe(engine, name) : (await scheduleOf(engine, project, flow)).existing;
  if (isOurs(direct)) return direct;
  const all = await allSchedules(engine);
  const isMeant = ({ action }: ScheduleDescription): boolean =>
    action.taskQueue === engine.queueOf(project) &&
    basename(inputOf(action)?.plan?.file ?? '', '.flow') === flow;
  const matches = isId ? [] : all.filter(isMeant);
  if (matches[0] && matches.length === 1) return matches[0];
  const known = all.map(({ scheduleId }) => scheduleId).join(', ');
  const problem = isId ? `no schedule has the id ${name}` : `this project has no schedule called ${name}`;
  throw new TenutoError(known ? `${problem}. There are: ${known}` : problem);
}

function describe(engine: Engine, id: string): Promise<ScheduleDescription | undefined> {
  return engine.call(({ schedule }) => schedule.getHandle(id).describe().catch(unlessMissing));
}

function isOurs(description: ScheduleDescription | undefined): description is ScheduleDescription {
  return description !== undefined && inputOf(description.action)?.plan?.schedule !== undefined;
}

function inputOf({ args }: ScheduleDescription['action']): RunInput | undefined {
  return args?.[0] as RunInput | undefined;
}
