import { useEffect, useEffectEvent } from 'react';
import { isTyping } from '../data/browser';

type Actions = Record<'save' | 'undo' | 'redo' | 'remove' | 'deselect', () => void>;

/** They listen on the window, as the focus is nowhere after a click on the graph or on a button that went away. */
export function useShortcuts(actions: Actions): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const action = actionOf(event);
    if (!action || document.querySelector('dialog[open]')) return;
    event.preventDefault();
    actions[action]();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}

function actionOf(event: KeyboardEvent): keyof Actions | undefined {
  const { key, code, ctrlKey, metaKey, altKey, shiftKey, target } = event;
  // A keyboard with no Latin letters has its shortcuts on the same keys.
  const letter = (/^\p{ASCII}$/u.test(key) ? key : code.replace('Key', '')).toLowerCase();
  const command = (ctrlKey || metaKey) && !altKey ? letter : undefined;
  if (command === 's') return 'save';
  if (isTyping(event)) return undefined;
  if (command === 'z') return shiftKey ? 'redo' : 'undo';
  if (command === 'y') return 'redo';
  if (key === 'Escape') return 'deselect';
  // Only on the graph's side: a Backspace that was meant for a field must not remove a step.
  const isOnCanvas = target instanceof Element && target.closest('.canvas') !== null;
  return isOnCanvas && (key === 'Delete' || key === 'Backspace') ? 'remove' : undefined;
}
