import { Timer } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { ago, until } from '../../../display/words';
import type { Question, Reply, RunSummary } from '../../../index';
import { promptOf, unquotedContext } from '../../../protocol/questions';
import { url, useAction, useApi } from '../data/api';
import { folderName, isTyping, useNow } from '../data/browser';
import { Problem, RunLink } from '../parts/basics';
import { Diff, Markdown, Plain } from '../parts/text';
import { AnswerForm } from './answer-form';

export function QuestionCard({
  run,
  question: brief,
}: {
  run: Pick<RunSummary, 'id' | 'project'>;
  question: Question;
}): ReactNode {
  // A listing cuts long texts short, and nobody should approve a part for the whole.
  const whole = useApi<Question>(url`/runs/${run.id}/questions/${brief.id}`);
  const question = whole.data;
  const answer = useAction();
  const [isPlain, setPlain] = useState(false);
  const Text = isPlain ? Plain : Markdown;
  const { id, context, kind } = question ?? brief;
  const send = (reply: Reply): void =>
    answer.mutate([url`/runs/${run.id}/answer`, { ...reply, question: id }]);
  return (
    <article
      className="card question"
      tabIndex={0}
      aria-label={`${id} of ${run.id}`}
      onKeyDown={pressShortcut}
    >
      <header className="row wrap">
        <RunLink id={run.id} />
        <span className="muted grow">
          {folderName(run.project)} · {id}
        </span>
        <Age question={brief} />
        <button className="quiet" onClick={() => setPlain(!isPlain)}>
          {isPlain ? 'Formatted' : 'Plain text'}
        </button>
      </header>
      {unquotedContext(question ?? brief) && (
        <details open>
          <summary>The output before it</summary>
          <div className="inset">
            <Text text={context} />
          </div>
        </details>
      )}
      {kind === 'approval' && <Changes run={run.id} question={id} />}
      <div className="prompt">
        <Text text={promptOf(question ?? brief)} />
      </div>
      <fieldset disabled={!question || answer.isPending || answer.isSuccess}>
        <AnswerForm question={question ?? brief} send={send} />
      </fieldset>
      <Problem error={answer.error ?? (question ? null : whole.error)} />
    </article>
  );
}

/** Focus does not move on after an answer, so a key that is pressed twice decides nothing else. */
function pressShortcut(event: KeyboardEvent<HTMLElement>): void {
  const { key, currentTarget: card } = event;
  if (key === 'Escape') card.focus();
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || !/^\w$/.test(key)) return;
  event.preventDefault();
  if (key === 'n') card.querySelector<HTMLElement>('input, textarea, select')?.focus();
  else card.querySelector<HTMLElement>(`[aria-keyshortcuts="${key}"]`)?.click();
}

function Age({ question: { deadline, askedAt } }: { question: Question }): ReactNode {
  useNow();
  if (!deadline) return <span className="muted">{ago(askedAt)}</span>;
  return (
    <span className="status asking" role="timer">
      <Timer size={14} /> {until(deadline)} left
    </span>
  );
}

function Changes({ run, question }: { run: string; question: string }): ReactNode {
  const diff = useApi<{ diff: string }>(url`/runs/${run}/questions/${question}/diff`).data?.diff;
  const [isOpen, setOpen] = useState(false);
  return (
    diff && (
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          The diff <span className="muted">{/^ ?\d+ files? changed.*/m.exec(diff)?.[0]}</span>
        </summary>
        <div className="inset">{isOpen && <Diff text={diff} />}</div>
      </details>
    )
  );
}
