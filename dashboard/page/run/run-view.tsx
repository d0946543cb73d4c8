import { type ReactNode, useState } from 'react';
import { hasFailed, isActive, isOpen } from '../../../protocol/run';
import { type LiveRun, useRun } from '../data/feed';
import { Graph } from '../graph/graph';
import { questionKey } from '../inbox/question';
import { QuestionCard } from '../inbox/question-card';
import { Loading, Page, Problem } from '../parts/basics';
import { Outcome } from './outcome';
import { useResume } from './resume';
import { RunHeader } from './run-header';
import { failedBlock } from './standing';
import { StepPanel } from './step-panel';
import { Timeline } from './timeline';

const TABS = ['Graph', 'Timeline'];
const MOST_QUESTIONS = 10;

interface Selection {
  node: string;
  covers: string[];
  step?: string;
}

export function RunView({ id }: { id: string }): ReactNode {
  const { state: live, error } = useRun(id);
  const [tab, setTab] = useState('Graph');
  if (!live) return <Page title={id}>{error ? <Problem error={error} /> : <Loading what="the run" />}</Page>;
  // Once it is resumed, or its id is used again, its steps may be others.
  return <Workspace key={live.run.startedAt} live={live} tab={tab} setTab={setTab} />;
}

interface Props {
  live: LiveRun;
  tab: string;
  setTab: (tab: string) => void;
}

function Workspace({ live, tab, setTab }: Props): ReactNode {
  const { run, steps, drawing } = live;
  const [selection, setSelection] = useState<Selection>();
  const [wasOpen] = useState(isOpen(run.status));
  const resume = useResume(run.id);
  const failure = run.error ? steps.findLast(hasFailed) : undefined;
  const focus = steps.find(isActive) ?? failure ?? (wasOpen ? steps.at(-1) : undefined);
  const covered = new Set(selection?.covers);
  return (
    <div className="workspace">
      <RunHeader live={live} resume={resume} />
      <div className="split">
        <section className="canvas">
          <div className="tabs" role="tablist">
            {TABS.map((name) => (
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
                executions={steps}
                failedBlock={failedBlock(run, steps, drawing.body)}
                focus={focus?.node}
                selected={selection?.node}
                select={(node, covers = []) => setSelection(node ? { node, covers } : undefined)}
              />
            )
          )}
        </section>
        <aside className="stack">
          {run.questions.slice(0, MOST_QUESTIONS).map((question) => (
            <QuestionCard key={questionKey(run.id, question)} run={run} question={question} />
          ))}
          {run.questions.length > MOST_QUESTIONS && (
            <p className="muted">{run.questions.length - MOST_QUESTIONS} more wait behind these.</p>
          )}
          {selection && drawing ? (
            <StepPanel
              key={`${selection.node} ${selection.step}`}
              run={run.id}
              drawing={drawing}
              node={selection.node}
              steps={steps.filter(({ node }) => covered.has(node))}
              first={selection.step}
              rerun={isOpen(run.status) || resume.isPending ? undefined : (from) => resume.start({ from })}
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
