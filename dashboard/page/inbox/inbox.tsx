import { Bell, Coffee } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { PlanOutline } from '../../../index';
import { isOpen } from '../../../protocol/run';
import type { Overview } from '../../shapes';
import { isTyping } from '../data/browser';
import { Empty, Page } from '../parts/basics';
import { RunTable } from '../views/history';
import { PlanItems } from './plan-items';
import { questionKey } from './question';
import { QuestionCard } from './question-card';

const MOST_SHOWN = 30;

export function InboxView({ runs, plans }: { runs: Overview['runs']; plans: PlanOutline[] }): ReactNode {
  useEffect(() => {
    addEventListener('keydown', moveFocus);
    return () => removeEventListener('keydown', moveFocus);
  }, []);
  const open = runs
    .flatMap((run) => run.questions.map((question) => ({ run, question })))
    .sort((left, right) => left.question.askedAt.localeCompare(right.question.askedAt));
  const withItems = plans.filter(({ items }) => items.some(({ closed }) => !closed));
  const others = runs
    .filter(({ questions }) => questions.length === 0)
    .sort((left, right) => Number(isOpen(right.status)) - Number(isOpen(left.status)));
  return (
    <Page title="Your turn" tools={<NotifySwitch />}>
      {open.length > 0 && (
        <p className="muted keys">
          <kbd>j</kbd> <kbd>k</kbd> choose · <kbd>a</kbd> approve · <kbd>r</kbd> reject · <kbd>t</kbd> try
          again · <kbd>n</kbd> type
        </p>
      )}
      {open.slice(0, MOST_SHOWN).map(({ run, question }) => (
        <QuestionCard key={questionKey(run.id, question)} run={run} question={question} />
      ))}
      {open.length > MOST_SHOWN && (
        <p className="muted">{open.length - MOST_SHOWN} more wait behind these.</p>
      )}
      {withItems.map((plan) => (
        <PlanItems key={plan.name} plan={plan} />
      ))}
      {open.length + withItems.length === 0 && (
        <Empty Icon={Coffee} title="Nothing waits for you">
          Approvals and questions of every run appear here. Start one with <code>tenuto do "…"</code>, or in
          the <a href="#/editor">editor</a>.
        </Empty>
      )}
      {others.length > 0 && (
        <>
          <h2>Meanwhile</h2>
          <RunTable runs={others.slice(0, 8)} />
        </>
      )}
    </Page>
  );
}

function moveFocus(event: KeyboardEvent): void {
  const step = { j: 1, k: -1 }[event.key];
  if (!step || isTyping(event) || event.ctrlKey || event.metaKey) return;
  const cards = [...document.querySelectorAll<HTMLElement>('.question')];
  const current = cards.findIndex((card) => card.contains(document.activeElement));
  cards[Math.max(0, current + step)]?.focus();
}

function NotifySwitch(): ReactNode {
  const [permission, setPermission] = useState(globalThis.Notification?.permission);
  return (
    permission === 'default' && (
      <button onClick={() => void Notification.requestPermission().then(setPermission)}>
        <Bell size={15} /> Notify me
      </button>
    )
  );
}
