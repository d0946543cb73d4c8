import type { Jump, Label, Node, Sequence } from '../../dsl/compiled-flow';
import type { Frame } from '../frame';
import { Halt } from '../halt';
import {
  describeReports,
  failed,
  isUnhandledFailure,
  onEveryTry,
  type Outcome,
  passThrough,
} from '../outcome';

export async function runSequence({ items }: Sequence, frame: Frame, previous: Outcome): Promise<Outcome> {
  const loops = new Map<string, { label: Label; index: number; pass: number }>();
  let outcome = previous;
  let hasOutput = false;
  let index = 0;
  for (let item = items[0]; item; item = items[++index]) {
    const failure = isUnhandledFailure(outcome) ? outcome.failure : undefined;
    if (failure && !startsWithChoice(item)) break;
    // Reaching a label from above starts its count afresh.
    if (item.kind === 'label') loops.set(item.id, { label: item, index, pass: 1 });
    outcome = await frame.run(item, frame, outcome);
    hasOutput ||= outcome.captured === undefined;
    // Only the very next choice may handle a failure.
    if (failure && outcome.failure === failure) break;
    if (outcome.jumpTo === undefined) continue;

    const loop = loops.get(outcome.jumpTo);
    if (!loop) break;
    if (++loop.pass > loop.label.maxPasses) throw spent(loop.label, outcome);
    outcome = { ...passThrough(outcome), looped: true };
    index = loop.index;
  }
  // `[draft -> @review]:text` keeps the draft, not the note.
  const hidesOutput = hasOutput && outcome.captured !== undefined;
  return hidesOutput ? onEveryTry(outcome, ({ captured, ...shown }) => shown) : outcome;
}

export function runLabel(_label: Label, _frame: Frame, previous: Outcome): Promise<Outcome> {
  return Promise.resolve({ ...previous, captured: '' });
}

export function runJump(jump: Jump, _frame: Frame, previous: Outcome): Promise<Outcome> {
  return Promise.resolve({ ...passThrough(previous), jumpTo: jump.label });
}

function startsWithChoice(node: Node | undefined): boolean {
  return node?.kind === 'sequence' ? startsWithChoice(node.items[0]) : node?.kind === 'choice';
}

function spent({ name, maxPasses }: Label, last: Outcome): Halt {
  const message = `the loop ${name} reached its limit of ${maxPasses} ${maxPasses === 1 ? 'pass' : 'passes'}`;
  return new Halt(
    failed(name, [message, describeReports(last.reports)].filter(Boolean).join('\n'), last.output),
  );
}
