import { type ReactNode, useState } from 'react';
import type { StepRecord } from '../../../index';
import { isActive } from '../../../protocol/run';
import { tenutoCommand } from '../../../protocol/shell';
import { url, useAction } from '../data/api';
import { Problem, submitted } from '../parts/basics';

/** Gives a running agent a message. It shows nothing for any other step. */
export function TellForm({ run, step }: { run: string; step: StepRecord }): ReactNode {
  const [text, setText] = useState('');
  const action = useAction(() => setText(''));
  const send = (all: boolean): void =>
    action.mutate([url`/runs/${run}/tell`, all ? { text, all } : { text, step: step.id }]);
  if (!step.isAgent || !isActive(step)) return <Problem error={action.error} />;
  return (
    <form className="stack" onSubmit={submitted(() => send(false))}>
      <textarea
        aria-label="Message"
        placeholder={`Tell ${step.name} something`}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <fieldset className="row" disabled={action.isPending || text.trim() === ''}>
        <button className="primary">Tell</button>
        <button type="button" onClick={() => send(true)}>
          Tell all agents
        </button>
        {action.isSuccess && text === '' && (
          <span className="muted">Taken. It goes with the next request.</span>
        )}
      </fieldset>
      <Problem error={action.error} />
      <p className="muted">
        {step.attachedBy ? (
          `Taken over by ${step.attachedBy}.`
        ) : (
          <>
            To take it over: <code>{tenutoCommand('attach', run, step.id)}</code>
          </>
        )}
      </p>
    </form>
  );
}
