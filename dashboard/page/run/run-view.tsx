import { ExternalLink, Network } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { cost, dailyBudgetWait, duration, statusWord, valueText } from '../../../display/words';
import { isActive, isOpen } from '../../../protocol/run';
import { codeAddress } from '../code/address';
import { type Action, url, useAction } from '../data/api';
import { folderName, useNow } from '../data/browser';
import { type LiveRun, useRun } from '../data/feed';
import { Graph } from '../graph/graph';
import { QuestionCard } from '../inbox/question-card';
import { Problem, Status } from '../parts/basics';
import { Markdown, Plain } from '../parts/text';
import { Conversation } from './conversation';
import { StepPanel } from './step-panel';
import { TellForm } from './tell-form';
import { Timeline } from './timeline';

interface Selection {
  node: string;
  covers: string[];
  step?: string;
}

export function RunView({ id }: { id: string }): ReactNode {
  const { state: live, error } = useRun(id);
  const [tab, setTab] = useState('Graph');
  const [selection, setSelection] = useState<Selection>();
  const action = useAction();
  const executions = useMemo(() => Map.groupBy(live?.steps ?? [], ({ node }) => node), [live?.steps]);
  if (!live)
    return (
      <div className="page">
        <Problem error={error} />
      </div>
    );

  const { run, steps, drawing } = live;
  const busy = steps.find(isActive) ?? steps.findLast(({ status }) => status === 'failed');
  const chosen = selection && steps.filter(({ node }) => selection.covers.includes(node));
  const rerun = isOpen(run.status)
    ? undefined
    : (from: string) => action.mutate([url`/runs/${run.id}/resume`, { from }]);
  return (
    <div className="workspace">
      <RunHeader live={live} action={action} />
      <div className="split">
        <section className="canvas">
          <div className="tabs" role="tablist">
            {['Graph', 'Timeline'].map((name) => (
              <button key={name} role="tab" aria-selected={tab === name} onClick={() => setTab(name)}>
                {name}
              </button>
            ))}
          </div>
          {tab === 'Timeline' ? (
            <Timeline
              live={live}
              select={({ node, id: step }) => setSelection({ node, covers: [node], step })}
            />
          ) : (
            drawing && (
              <Graph
                drawing={drawing}
                executions={executions}
                focus={busy?.node}
                selected={selection?.node}
                select={(node, covers = []) => setSelection(node ? { node, covers } : undefined)}
              />
            )
          )}
        </section>
        <aside className="stack">
          <Problem error={action.error} />
          {run.questions.slice(0, 10).map((question) => (
            <QuestionCard key={question.id} run={run} question={question} />
          ))}
          {chosen ? (
            <StepPanel
              key={`${selection.node} ${selection.step}`}
              run={run.id}
              steps={chosen}
              first={selection.step}
              rerun={rerun}
              close={() => setSelection(undefined)}
            />
          ) : (
            <Outcome live={live} />
          )}
        </aside>
      </div>
    </div>
  );
}

function RunHeader({ live: { run, temporalUrl }, action }: { live: LiveRun; action: Action }): ReactNode {
  const { id, status, usage, budgetUsd } = run;
  const now = useNow(isOpen(status));
  const elapsed = (run.endedAt ? Date.parse(run.endedAt) : now) - Date.parse(run.startedAt);
  const figures = [
    folderName(run.project),
    duration(elapsed),
    usage.costUsd > 0 && `${cost(usage.costUsd)} of ${cost(budgetUsd)}`,
    dailyBudgetWait(run),
    run.heldUp,
  ];
  const post = (verb: string, body?: object) => () => action.mutate([url`/runs/${id}/${verb}`, body]);
  return (
    <header className="row wrap bar">
      <h1>{id}</h1>
      <Status status={statusWord(run)} />
      <span className="muted grow">{figures.filter(Boolean).join(' · ')}</span>
      <a className="row" href={codeAddress({ run: id })}>
        <Network size={13} /> Changed code
      </a>
      {temporalUrl && (
        <a className="row" href={temporalUrl} target="_blank" rel="noreferrer">
          Temporal <ExternalLink size={13} />
        </a>
      )}
      <fieldset className="row" disabled={action.isPending}>
        {isOpen(status) && (
          <button onClick={post(run.paused ? 'unpause' : 'pause')}>{run.paused ? 'Unpause' : 'Pause'}</button>
        )}
        {run.isCancelling && (
          <button
            className="danger"
            onClick={() => confirm(`End ${id} without its clean-up?`) && post('force-cancel')()}
          >
            Skip the clean-up
          </button>
        )}
        {isOpen(status) && !run.isCancelling && (
          <button
            className="danger"
            onClick={() => confirm(`Cancel ${id}? Its finished work is kept.`) && post('cancel')()}
          >
            Cancel
          </button>
        )}
        {status === 'failed' && (
          <button onClick={post('resume', { skip: true })}>Skip the failed step</button>
        )}
        {!isOpen(status) && status !== 'completed' && (
          <button className="primary" onClick={post('resume')}>
            Resume
          </button>
        )}
      </fieldset>
    </header>
  );
}

/** With no step chosen: how it ended, or what it is doing. */
function Outcome({ live: { run, steps } }: { live: LiveRun }): ReactNode {
  const running = steps.find(({ status }) => status === 'running');
  const { error, output } = run;
  return (
    <>
      {error && (
        <>
          <h2>It ended at {error.step}</h2>
          <Plain className="problem" text={error.message} />
        </>
      )}
      {Boolean(output) && (
        <>
          <h2>Result</h2>
          <Markdown text={valueText(output)} />
        </>
      )}
      {running && (
        <>
          <h2>Now: {running.name}</h2>
          <Conversation key={running.id} run={run.id} step={running} last={12} />
          <TellForm key={`tell ${running.id}`} run={run.id} step={running} />
        </>
      )}
      <p className="muted">Choose a step to see its prompt, conversation and output.</p>
    </>
  );
}
