import { AsyncLocalStorage } from 'node:async_hooks';
import { allowHost } from '../../project/settings/edit';
import { SANDBOX_SIGNAL, type SandboxEvent, type VerdictInput } from '../../protocol/permissions';
import type { Spool } from '../../storage/spool';
import { ActivityContext, type WorkerContext } from '../context';
import { withTemporal } from '../temporal';
import { Verdicts } from './verdicts';

export type PermissionEvent = Exclude<SandboxEvent, { type: 'blocked' }>;

/** Hears first when the work under way asks a person for something, or takes that back. */
export const permissionListener = new AsyncLocalStorage<(event: PermissionEvent) => Promise<void>>();

/** The spool that all steps of the run share. A resumed run has a new one. */
export function runSpool({ home, context }: ActivityContext): Spool {
  return home.spool(context.spool.replace(/\/.*/, ''));
}

export function verdictsOf(activity: ActivityContext): Verdicts {
  return new Verdicts(runSpool(activity).file('verdicts'));
}

export async function tellRun({ context }: ActivityContext, event: SandboxEvent): Promise<void> {
  if (event.type !== 'blocked') await permissionListener.getStore()?.(event);
  return withTemporal(({ workflow }) =>
    workflow.getHandle(context.run).signal(SANDBOX_SIGNAL, context.step, event),
  );
}

/** Hands a person's answer to the commands that wait for it. */
export async function recordVerdict(worker: WorkerContext, input: VerdictInput): Promise<void> {
  const { context, permission, verdict } = input;
  await verdictsOf(new ActivityContext(worker, context)).write(permission, verdict);
  if (verdict === 'always' && permission.kind === 'network') allowHost(context.project, permission.host);
}
