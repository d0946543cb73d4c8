import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import type { ResidentContext } from '../../../activities/resident';
import { unattendedSetting } from '../../../activities/scheduled';
import { slug } from '../../../client/ids';
import { unlessMissing } from '../../../client/missing';
import { workflowOptions } from '../../../client/start';
import { hasClosed, type RunInfo } from '../../../client/summary';
import { HOLDER_KEY } from '../../../protocol/pool';
import { replacer } from '../../../protocol/text';
import { ValueStore } from '../../../record/value-store';
import { digest } from '../../../storage/digest';
import type { SourceEvent } from '../source';
import type { Definition } from './definition';
import { savedVariables, siteOf, sourceFor } from './sources';

const DEADLINE_MS = 20_000;

/** An event always gives the same id, and the server takes an id once. */
export function runIdOf({ life, input }: Definition, event: SourceEvent): string {
  return `${slug(input.plan.name)}-${digest(`${life} ${event.id}`, 12)}`;
}

/** Safe to repeat, also after the run has ended. */
export async function startRun(
  worker: ResidentContext,
  definition: Definition,
  run: string,
  event: SourceEvent,
): Promise<void> {
  if (await describe(worker, run)) return;
  const { home, client, taskQueue, signal } = worker;
  const { input } = definition;
  const site = siteOf(home, definition, signal);
  const shell = {
    ...savedVariables(home, definition),
    ...(await sourceFor(site.on).beforeRun?.(site, event, run)),
  };
  // The tokens of a run are new, so no event can quote one and have it opened.
  const tokens = new Map<string, string>();
  for (const token of input.setting.secrets)
    tokens.set(token, await home.vault.seal(home.vault.unseal(token)));
  const renewed = replacer(tokens);
  const setting = await unattendedSetting(
    worker,
    { run, key: `event.${digest(run, 32)}`, setting: input.setting },
    shell,
  );
  const { memo, ...options } = workflowOptions(
    { queueOf: () => taskQueue },
    {
      ...input,
      params: renewed(input.params),
      setting: { ...setting, secrets: renewed(setting.secrets) },
      event: await ValueStore.of(home.blobs).shrink(event.data),
    },
  );
  // In a pool, only this machine has the event's files and the trigger's variables.
  const holder = home.worker(worker.name).state()?.id;
  try {
    await client.withDeadline(Date.now() + DEADLINE_MS, () =>
      client.workflow.start(input.plan.name, {
        ...options,
        workflowId: run,
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        memo: { ...memo, ...(holder && { [HOLDER_KEY]: holder }) },
      }),
    );
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}

export async function hasEnded(worker: ResidentContext, run: string): Promise<boolean> {
  const info = await describe(worker, run);
  return !info || hasClosed(info);
}

function describe({ client }: ResidentContext, run: string): Promise<RunInfo | undefined> {
  return client.withDeadline(Date.now() + DEADLINE_MS, () =>
    client.workflow.getHandle(run).describe().catch(unlessMissing),
  );
}
