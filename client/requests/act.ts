import { isOpen } from '../../protocol/run';
import { cut } from '../../protocol/text';
import { valueText } from '../display/words';
import { TenutoError } from '../errors';
import { paramsOf } from '../operations/flows';
import type { Reply, RunHandle } from '../run-handle';
import type { Tenuto } from '../tenuto';
import type { Intent } from './intent';

const LONGEST_VALUE = 20_000;

/** Returns the run to follow, if there is one. */
export async function act(
  tenuto: Tenuto,
  intent: Intent,
  unattended: boolean,
): Promise<RunHandle | undefined> {
  const { action, flow, run, question, step, text } = intent;
  if (action === 'start') return tenuto.start(flow, { params: paramsOf(intent.params), unattended });
  const handle = await tenuto.find(run);
  const { status, questions } = await handle.status();
  if (action === 'resume') return isOpen(status) ? handle : tenuto.resume(run, { unattended });
  if (!questions.some(({ id }) => id === question))
    throw new TenutoError(`${question} of ${run} was settled meanwhile, so nothing was done`);

  if (action === 'skip') {
    const coding = await tenuto.start('quick', { params: { TASK: await briefOf(handle, text) }, unattended });
    await handle.cancel();
    return coding;
  }
  if (action === 'back' && step) {
    await handle.cancel();
    return tenuto.resume(run, { from: step, unattended });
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
