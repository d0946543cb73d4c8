import { setTimeout as sleep } from 'node:timers/promises';
import type { ResidentContext } from '../../../activities/resident';
import { TriggerFolder } from './definition';
import { WebhookServer } from './server';
import { sourceFor } from './sources';
import { Watcher } from './watcher';

const LOOK_MS = 500;

/** Runs the project's triggers, and follows what `trigger add` and `trigger rm` do. */
export function watchTriggers(worker: ResidentContext): Promise<void> {
  // The worker that this one replaces may not have stopped yet.
  return worker.exclusively(`triggers.${worker.name}`, () => watch(worker));
}

async function watch(worker: ResidentContext): Promise<void> {
  const folder = new TriggerFolder(worker.home, worker.name);
  const watchers = new Map<string, Watcher>();
  const server = new WebhookServer(worker, (flow) => watchers.get(TriggerFolder.keyOf(flow)));
  const unreadable = new Map<string, string | undefined>();

  function follow(key: string): void {
    const stamp = folder.stampOf(key);
    const watcher = watchers.get(key);
    if (stamp === watcher?.stamp) return;
    const definition = folder.read(key);
    if (stamp && definition && watcher?.definition.life === definition.life)
      return watcher.update(definition, stamp);
    watchers.delete(key);
    // It may have written there since the client removed the folder.
    void watcher
      ?.stop()
      .then(() => folder.removeEvents(watcher.definition))
      .catch((error: unknown) => worker.warn(error, 'The events of a removed trigger are left'));
    if (stamp && definition) watchers.set(key, new Watcher(worker, folder, definition, stamp));
  }

  try {
    while (!worker.signal.aborted) {
      for (const key of new Set([...folder.keys(), ...watchers.keys()])) {
        try {
          follow(key);
        } catch (error) {
          // One spoilt trigger must not stop the others.
          if (unreadable.get(key) !== folder.stampOf(key)) worker.warn(error, 'A trigger cannot be read');
          unreadable.set(key, folder.stampOf(key));
        }
      }
      const all = [...watchers.values()];
      const receivers = all.filter(({ definition }) => sourceFor(definition.input.plan.trigger.on).receiving);
      const problem = await server.listenAt(receivers.length > 0 ? folder.address() : undefined);
      for (const watcher of all)
        if (watcher.isCurrent) await watcher.acknowledge(receivers.includes(watcher) ? problem : undefined);
      await sleep(LOOK_MS, undefined, { signal: worker.signal });
    }
  } finally {
    await server.listenAt(undefined);
    await Promise.all([...watchers.values()].map((watcher) => watcher.stop()));
  }
}
