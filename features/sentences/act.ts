import type { EngineClient } from '../../client/engine-client';
import type { Reply, RunHandle } from '../../client/run-handle';
import { valueText } from '../../display/words';
import { TenutoError } from '../../project/errors';
import { isOpen } from '../../protocol/run';
import { cut } from '../../protocol/text';
import type { StepClient } from '../client-job/step-client';
import type { Intent } from './intent';
import { paramsOf } from './start';

const LONGEST_VALUE = 20_000;

/** Returns the run to follow, if there is one. */
async function act(
  client: EngineClient,
  intent: Intent,
  unattended: boolean,
): Promise<RunHandle | undefined> {
  const { action, flow, run, question, step, text } = intent;
  if (action === 'start') return client.start(flow, { params: paramsOf(intent.params), unattended });
  const handle = await client.find(run);
  const { status, questions } = await handle.status();
  if (action === 'resume') return isOpen(status) ? handle : client.resume(run, { unattended });
  if (!questions.some(({ id }) => id === question))
    throw new TenutoError(`${question} of ${run} was settled meanwhile, so nothing was done`);

  if (action === 'skip') {
    const coding = await client.start('quick', { params: { TASK: await briefOf(handle, text) }, unattended });
    await handle.cancel();
    return coding;
  }
  if (action === 'back' && step) {
    await handle.cancel();
    return client.resume(run, { from: step, unattended, ownVariables: true });
  }
  const replies: Partial<Record<Intent['action'], Reply>> = {
    approve: { decision: 'approve' },
    reject: { decision: 'reject', note: text },
    back: { decision: 'retry', note: text },
    answer: { text },
  };
  const receipt = await handle.answer({ ...replies[action], question });
  if (!receipt.taken) throw new TenutoError(receipt.reason);
  return undefined;
}

/** What the run was asked, and what it has worked out. */
async function briefOf(handle: RunHandle, words: string): Promise<string> {
  const { vars, questions } = await handle.status();
  const params = await handle.params();
  const known = Object.entries({ ...params, ...vars, question: questions[0]?.prompt ?? '' })
    .filter(([, value]) => value !== '')
    .map(([name, value]) => `<${name}>\n${cut(valueText(value), LONGEST_VALUE)}\n</${name}>`);
  return [
    `The owner has cut the planning short: "${words}". Write the code that this work was leading to.`,
    ...known,
  ].join('\n\n');
}

/** An earlier attempt may have done any part of it. */
export async function actOnce(
  client: StepClient,
  intent: Intent,
  unattended: boolean,
): Promise<RunHandle | undefined> {
  const { action, run, question, step } = intent;
  const begun = await client.begun();
  if (begun && action === 'skip') await (await client.find(run)).cancel();
  if (begun) return begun;
  if (action === 'start' || action === 'resume') return act(client, intent, unattended);

  const handle = await client.find(run);
  const isAsked = (await handle.status()).questions.some(({ id }) => id === question);
  const wasAsked = await client.once('asked', () => isAsked);
  if (isAsked || !wasAsked || action === 'skip') return act(client, intent, unattended);
  // That attempt settled the question, by its answer or by cancelling the run.
  if (action !== 'back' || !step) return undefined;
  await handle.cancel();
  return client.resume(run, { from: step, unattended, ownVariables: true });
}
