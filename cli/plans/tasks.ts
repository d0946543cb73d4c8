import { printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import type { Item, TaskStatus } from '../../index';
import { markOf } from '../terminal/words';

// How a plan's tasks and items are shown.

type TaskProgress = Pick<TaskStatus, 'state' | 'timeline' | 'waitsFor'>;

export function taskMark({ state }: TaskProgress, colors: Colors): string {
  if (state === 'pending' || state === 'waiting') return colors.dim('○');
  return markOf(
    ({ merged: 'passed', blocked: 'failed', running: 'running', interrupted: 'cancelled' } as const)[state],
    colors,
  );
}

export function taskProgressText({ state, timeline, waitsFor }: TaskProgress): string {
  if (state === 'waiting') return `waits for ${waitsFor.join(', ')}`;
  if (state === 'interrupted') return 'its run ended first';
  const last = state === 'pending' ? undefined : timeline.at(-1);
  return last ? printableLine(`${last.kind}: ${last.text}`) : '';
}

export function itemLines(items: Item[], colors: Colors): string[] {
  return items.flatMap(({ number, kind, task, text, patch, closed }) => [
    `${colors.yellow(String(number).padStart(3))}  ${colors.dim([closed?.as ?? kind, task, closed?.note && printableLine(closed.note)].filter(Boolean).join(' · '))}  ${printableLine(text)}`,
    ...(patch ? [colors.dim(`     The change: ${printableLine(patch)}`)] : []),
  ]);
}
