import { Home } from '../../storage/home';
import type { RunHandle } from '../../index';
import { until, type World } from '../support/world';

/** What people have said in a request to any vendor's model, in order. */
export const saidIn = (request: unknown) =>
  [...(typeof request === 'string' ? request : JSON.stringify(request)).matchAll(SAID)].map(
    ([, text]) => text,
  );

const SAID = /<message_from_person>\\n(.*?)\\n<\/message_from_person>/g;

/** Waits until the worker has left this file in a part of the first step's spool. */
export async function untilMarked(world: World, handle: RunHandle, part: string, file: string) {
  const spool = new Home(world.tenutoHome).spool((await handle.status()).steps[0].spool);
  await until(() => spool.part(part).has(file));
}

/** A command that marks its start, waits for the file `go`, and marks its end. */
export const WAITS =
  'echo x >> began; until [ -e go ]; do sleep 0.05; done; echo x >> ended; echo whole-$((6*7))';
