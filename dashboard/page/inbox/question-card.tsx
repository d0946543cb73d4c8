import { Timer } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { ago, until } from '../../../display/words';
import type { Question, Reply, RunSummary } from '../../../index';
import { idWithItem, promptOf, unquotedContext } from '../../../protocol/questions';
import { url, useAction } from '../data/api';
import { folderName, isTyping, useNow } from '../data/browser';
import { Loading, Problem, RunLink } from '../parts/basics';
import { Markdown, Verbatim } from '../parts/text';
import { AnswerForm } from './answer-form';
import { Changes } from './changes';
import { useWholeQuestion } from './question';

interface Props {
  run: Pick<RunSummary, 'id' | 'project'>;
  question: Question;
}

/** Give it a `questionKey`, so that nothing typed or sent carries over to another question. */
export function QuestionCard({ run, question: brief }: Props): ReactNode {
  const { data: whole, failureReason } = useWholeQuestion(run.id, brief);
  const answer = useAction();
  const [isFormatted, setFormatted] = useState<boolean>();
  const question = whole ?? brief;
  const { id, askedAt, context, kind, markdown = [] } = question;
  const shown = (part: 'prompt' | 'context', text: string): ReactNode =>
    (isFormatted ?? markdown.includes(part)) ? <Markdown text={text} /> : <Verbatim text={text} />;
  const hasContext = unquotedContext(question) !== '';
  const looksFormatted = isFormatted ?? markdown.includes(hasContext ? 'context' : 'prompt');
  const prompt = promptOf(question);
  const send = (reply: Reply): void =>
    answer.mutate([url`/runs/${run.id}/answer`, { ...reply, question: id, askedAt }]);
  return (
    <article
      className="card question"
      tabIndex={0}
      aria-label={`${id} of ${run.id}`}
      onKeyDown={pressShortcut}
    >
      <header className="row">
        <RunLink id={run.id} />
        <span className="muted grow">
          {folderName(run.project)} · {idWithItem(question)}
        </span>
        <Age question={brief} />
        <button className="quiet" onClick={() => setFormatted(!looksFormatted)}>
          {looksFormatted ? 'As text' : 'As Markdown'}
        </button>
      </header>
      {hasContext && (
        <details open>
          <summary>The output before it</summary>
          <div className="inset">{shown('context', context)}</div>
        </details>
      )}
      {kind === 'approval' && <Changes run={run.id} question={brief} />}
      <div className={prompt.includes('\n') ? 'prompt' : 'prompt sentence'}>{shown('prompt', prompt)}</div>
      {/* Nobody should approve, or send back, a part for the whole. */}
      {whole ? (
        <fieldset disabled={answer.isPending || answer.isSuccess}>
          <AnswerForm question={whole} send={send} />
        </fieldset>
      ) : (
        <Loading what="the question" />
      )}
      <Problem error={answer.error ?? failureReason} />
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
