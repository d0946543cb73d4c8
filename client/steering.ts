import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { TenutoError, UsageError } from '../project/errors';
import { parseSteering, type SteeringReceipt, type SteeringSignal } from '../protocol/steering';
import { replacer } from '../protocol/text';
import type { Engine } from './engine';
import { unlessMissing } from './missing';
import type { RunReader } from './run-reader';
import { hasClosed, summaryOf } from './summary';

const POLL_MS = 50;

export interface SteerOptions {
  /** Who it is from. */
  by?: string;
}

export interface AgentOptions extends SteerOptions {
  /** A step's id, name or capture. It may be left out when only one agent is running. */
  step?: string;
}

/** Sends a signal that steers a run, and waits for its receipt. */
export async function steer(
  engine: Engine,
  reader: RunReader,
  signal: SteeringSignal,
  payload: AgentOptions & { text?: string; all?: boolean; terminal?: string },
): Promise<SteeringReceipt> {
  check(signal, payload);
  let info = await reader.describe();
  const { workflowId } = info;
  const id = randomUUID();
  if (!hasClosed(info)) {
    // A secret of the run that a message repeats stays out of its history.
    const { secrets } = await reader.changes(info, { revision: Number.MAX_SAFE_INTEGER });
    const seal = replacer(new Map(secrets.map((token) => [engine.home.vault.unseal(token), token])));
    const sent = { ...payload, ...(payload.text && { text: seal(payload.text) }), id };
    check(signal, sent);
    await engine
      .call(({ workflow }) => workflow.getHandle(workflowId).signal(signal, sent))
      .catch(unlessMissing);
  }
  for (; ; await sleep(POLL_MS)) {
    info = await reader.describe();
    const receipt = await reader.steeringReceipt(info, id);
    if (receipt) return receipt;
    if (hasClosed(info))
      return { taken: false, reason: `${workflowId} has ended: it is ${summaryOf(info).status}` };
    const trouble = await reader.trouble(info);
    if (trouble && !trouble.needsRecovery)
      throw new TenutoError(`it was sent, but ${workflowId} is stuck: ${trouble.reason}`);
  }
}

/** The run ignores a malformed signal, so no receipt would come. */
function check(signal: SteeringSignal, payload: unknown): void {
  const problem = parseSteering(signal, payload);
  if (typeof problem === 'string') throw new UsageError(problem);
}
