import { userInfo } from 'node:os';
import { nameWithItem } from '../../display/items';
import { printableLine } from '../../display/printable';
import type { Question, Reply, Shape, Value } from '../../index';
import { promptOf } from '../../protocol/questions';
import type { Keyboard } from '../terminal/keyboard';

const DECISIONS = {
  Approve: 'approve',
  'Approve with a note': 'approve',
  'Try the last step again': 'retry',
  Reject: 'reject',
} as const;

export function whoAmI(): string {
  return process.env.USER ?? userInfo().username;
}

/** Asks one question at the keyboard. Absent if `signal` withdrew it. */
export async function askInTerminal(
  keyboard: Keyboard,
  question: Question,
  signal: AbortSignal,
): Promise<Reply | undefined> {
  const prompt = printableLine(promptOf(question));
  // A long prompt stands above the tree, under the question's id.
  const name = prompt.length <= 50 ? prompt : question.id;
  const title = `? ${printableLine(nameWithItem({ name, item: question.item }))}`;
  const reply = await (question.kind === 'approval' ? decide : answer)(keyboard, question, title, signal);
  return signal.aborted ? undefined : { ...reply, question: question.id, by: whoAmI() };
}

async function decide(
  keyboard: Keyboard,
  { canRetry }: Question,
  title: string,
  signal: AbortSignal,
): Promise<Reply> {
  const labels = (Object.keys(DECISIONS) as (keyof typeof DECISIONS)[]).filter(
    (label) => canRetry || DECISIONS[label] !== 'retry',
  );
  const label = await keyboard.select(title, labels, { signal });
  if (!label) return {};
  const note = label === 'Approve' ? '' : await keyboard.text('? Your note (Enter for none)', { signal });
  return { decision: DECISIONS[label], note: note || undefined };
}

async function answer(
  keyboard: Keyboard,
  question: Question,
  title: string,
  signal: AbortSignal,
): Promise<Reply> {
  const { choices, fields, secret, default: usual } = question;
  if (choices?.length) return { text: await keyboard.select(title, choices, { signal, first: usual }) };
  if (!fields) {
    const hint = usual && !secret ? ` (Enter for ${printableLine(usual)})` : '';
    const text = await keyboard.text(title + hint, { signal, secret });
    return text === '' && usual !== undefined ? { decision: 'approve' } : { text };
  }
  const form: Record<string, Value> = {};
  for (const [name, shape] of Object.entries(fields)) {
    form[name] = await field(keyboard, `${title} ${printableLine(name)}:`, shape, { signal, secret });
  }
  return { text: form };
}

async function field(
  keyboard: Keyboard,
  title: string,
  shape: Shape,
  options: { signal: AbortSignal; secret?: boolean },
): Promise<Value> {
  if (shape.type === 'enum') return (await keyboard.select(title, shape.values, options)) ?? '';
  if (shape.type === 'boolean') return (await keyboard.select(title, ['yes', 'no'], options)) === 'yes';
  if (shape.type === 'string' || shape.type === 'any') return (await keyboard.text(title, options)) ?? '';
  for (;;) {
    const text = await keyboard.text(
      `${title} (${shape.type === 'number' ? 'a number' : `a JSON ${shape.type}`})`,
      options,
    );
    try {
      return JSON.parse(text ?? 'null') as Value;
    } catch {
      // Ask again.
    }
  }
}
