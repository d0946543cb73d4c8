import type { ReactNode } from 'react';
import { counted } from '../../../../display/words';
import type { TriggerSummary } from '../../../../index';
import { url, useAction } from '../../data/api';
import { Problem, RunLink } from '../../parts/basics';
import { Entry, Fact, Note } from './entry';

export function Trigger({ trigger }: { trigger: TriggerSummary }): ReactNode {
  const { id, on, webhook, open, concurrency, waiting, blockedBy, problems } = trigger;
  const removal = useAction();
  const remove = (): void => {
    const loss = waiting > 0 ? ` That drops ${counted(waiting, 'waiting event')}.` : '';
    if (confirm(`Remove the trigger ${id}?${loss} Its open runs go on.`))
      removal.mutate([url`/triggers/${id}/remove`]);
  };
  const actions = (
    <button className="quiet danger" disabled={removal.isPending} onClick={remove}>
      Remove
    </button>
  );
  const when = (
    <>
      <div>{eventInWords(on)}</div>
      {webhook && <code className="muted">{webhook.url}</code>}
    </>
  );
  const state = (
    <Fact name="Now">
      {open.length > 0 ? `${open.length} of ${counted(concurrency, 'run')} open` : 'No run is open'}
      {waiting > 0 && <div className="muted">{counted(waiting, 'event')} waiting</div>}
    </Fact>
  );
  return (
    <Entry kind="trigger" of={trigger} actions={actions} when={when} state={state}>
      {blockedBy && (
        <Note>
          <RunLink id={blockedBy} /> waits for you, and events wait for its place.
        </Note>
      )}
      {problems.map((message) => (
        <Problem key={message} error={{ message }} />
      ))}
      <Problem error={removal.error} />
    </Entry>
  );
}

function eventInWords(on: TriggerSummary['on']): ReactNode {
  switch (on.source) {
    case 'file':
      return (
        <>
          For each new or changed file in <code>{on.pattern}</code>
        </>
      );
    case 'push':
      return (
        <>
          When the branch <code>{on.branch}</code> moves
        </>
      );
    case 'webhook':
      return 'On a signed POST';
    case 'github':
      return (
        <>
          On GitHub's <code>{on.event}</code>
          {on.label !== undefined && `, with the label ${on.label}`}
        </>
      );
  }
}
