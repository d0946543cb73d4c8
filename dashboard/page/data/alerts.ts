import { useEffect, useRef } from 'react';
import { promptOf } from '../../../protocol/questions';
import type { Overview } from '../../shapes';
import { questionKey } from '../inbox/question';

/** Raises a notification for each question that comes while the page is open, if the person has allowed that. */
export function useQuestionAlerts(runs: Overview['runs'] | undefined): void {
  const known = useRef<Set<string>>(undefined);
  useEffect(() => {
    if (!runs) return;
    const open = runs.flatMap(({ id, flow, questions }) =>
      questions.map((question) => ({ tag: questionKey(id, question), flow, question })),
    );
    for (const { tag, flow, question } of open) {
      if (known.current?.has(tag) !== false || globalThis.Notification?.permission !== 'granted') continue;
      new Notification(`${flow} waits for you`, { body: promptOf(question).slice(0, 200), tag }).onclick =
        () => {
          location.hash = '#/';
          focus();
        };
    }
    known.current = new Set(open.map(({ tag }) => tag));
    document.title = open.length > 0 ? `(${open.length}) Tenuto` : 'Tenuto';
  }, [runs]);
}
