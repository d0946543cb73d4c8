import { type ReactNode, useState } from 'react';
import type { Question, Reply, Shape, Value } from '../../../index';
import { replyWith } from '../../../protocol/questions';
import { Field, submitted } from '../parts/basics';

interface Props {
  question: Question;
  send: (reply: Reply) => void;
}

export function AnswerForm({ question, send }: Props): ReactNode {
  const { kind, choices, fields, secret, default: usual } = question;
  if (kind === 'approval') return <Decision question={question} send={send} />;
  const decline = (
    <button
      type="button"
      className="quiet danger"
      aria-keyshortcuts="r"
      onClick={() => send({ decision: 'reject' })}
    >
      Reject
    </button>
  );
  if (choices) {
    // The key 2 must not answer 3.
    const areDigits = choices.every((choice) => /^\d+$/.test(choice));
    return (
      <div className="row wrap">
        {choices.map((choice, index) => (
          <button
            key={index}
            className={choice === usual ? 'primary' : ''}
            aria-keyshortcuts={areDigits ? choice : String(index + 1)}
            onClick={() => send({ text: choice })}
          >
            {index < 9 && !areDigits && <kbd aria-hidden>{index + 1}</kbd>} {choice}
          </button>
        ))}
        {decline}
      </div>
    );
  }
  const replyOf = (values: Record<string, string>): Reply => {
    const { answer = '' } = values;
    if (!fields) return secret && usual && !answer ? { decision: 'approve' } : replyWith(answer, question);
    return {
      text: JSON.stringify(
        Object.fromEntries(
          Object.entries(fields).map(([name, shape]) => [name, valueOf(shape, values[name])]),
        ),
      ),
    };
  };
  return (
    <form className="stack" onSubmit={submitted((values) => send(replyOf(values)))}>
      {fields ? (
        <div className="fields">
          {Object.entries(fields).map(([name, shape]) => (
            <Field key={name} label={name}>
              {inputFor(name, shape, secret)}
            </Field>
          ))}
        </div>
      ) : secret ? (
        <input name="answer" aria-label="Answer" type="password" autoComplete="off" />
      ) : (
        <textarea name="answer" aria-label="Answer" defaultValue={usual} />
      )}
      <div className="row">
        <button className="primary">Send</button>
        {decline}
      </div>
    </form>
  );
}

function Decision({ question, send }: Props): ReactNode {
  const [note, setNote] = useState('');
  const decide = (decision: Reply['decision']) => () => send({ decision, note: note || undefined });
  return (
    <div className="row wrap">
      <input
        className="grow note"
        aria-label="Note"
        placeholder="Add a note"
        value={note}
        onChange={({ target }) => setNote(target.value)}
      />
      <div className="row">
        <button className="primary" aria-keyshortcuts="a" onClick={decide('approve')}>
          Approve
        </button>
        {question.canRetry && (
          <button aria-keyshortcuts="t" onClick={decide('retry')}>
            Try again
          </button>
        )}
        <button className="danger" aria-keyshortcuts="r" onClick={decide('reject')}>
          Reject
        </button>
      </div>
    </div>
  );
}

function inputFor(name: string, shape: Shape, secret?: boolean): ReactNode {
  switch (shape.type) {
    case 'enum':
      return (
        <select name={name}>
          {shape.values.map((value) => (
            <option key={value}>{value}</option>
          ))}
        </select>
      );
    case 'boolean':
      return <input name={name} type="checkbox" />;
    case 'number':
      return <input name={name} type="number" step="any" required />;
    case 'list':
    case 'object':
      return (
        <textarea name={name} placeholder={isLines(shape) ? 'One on each line' : `A JSON ${shape.type}`} />
      );
    default:
      return <input name={name} type={secret ? 'password' : 'text'} autoComplete="off" />;
  }
}

/** What does not fit is sent as text, and the run says what is wrong with it. */
function valueOf(shape: Shape, typed = ''): Value {
  if (shape.type === 'boolean') return typed !== '';
  if (shape.type === 'number') return Number(typed);
  if (isLines(shape)) return typed.split(/\r?\n/).filter((line) => line.trim());
  try {
    return shape.type === 'list' || shape.type === 'object' ? (JSON.parse(typed) as Value) : typed;
  } catch {
    return typed;
  }
}

function isLines(shape: Shape): boolean {
  return shape.type === 'list' && shape.items.type === 'string';
}
