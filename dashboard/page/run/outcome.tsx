import type { ReactNode } from 'react';
import { nameWithItem } from '../../../display/items';
import { valueText } from '../../../display/words';
import { walk } from '../../../dsl/walk';
import { whereItFailed } from '../../../protocol/failure';
import type { LiveRun } from '../data/feed';
import { Markdown, Plain, Verbatim } from '../parts/text';
import { Conversation } from './conversation';
import { TellForm } from './tell-form';

/** These hand on the output before them. */
const HANDING_ON = new Set(['checkpoint', 'wait', 'notify', 'stop', 'fail']);

/** With no step chosen: how it ended, or what it is doing. */
export function Outcome({ live }: { live: LiveRun }): ReactNode {
  const { run, steps } = live;
  const running = steps.find(({ status }) => status === 'running');
  const { error, output } = run;
  const Text = output && isAgentsReply(live) ? Markdown : Verbatim;
  return (
    <>
      {error && (
        <>
          <h2>It ended at {whereItFailed(error)}</h2>
          <Plain className="problem" text={error.message} />
        </>
      )}
      {/* After failed items, the output is only a long list of the others'. */}
      {output !== null && output !== '' && !error?.items && (
        <>
          <h2>{run.status === 'completed' ? 'Result' : 'Last output'}</h2>
          <Text text={valueText(output)} />
        </>
      )}
      {running && (
        <>
          <h2>Now: {nameWithItem(running)}</h2>
          <div className="tail now">
            <Conversation run={run.id} step={running} last={12} />
          </div>
          <TellForm key={running.spool} run={run.id} step={running} />
        </>
      )}
      {steps.length > 0 && <p className="muted">Choose a step to see its prompt, conversation and output.</p>}
    </>
  );
}

function isAgentsReply({ run, steps, drawing }: LiveRun): boolean {
  if (!drawing || typeof run.output !== 'string') return false;
  const silent = [...walk(drawing.body)].flatMap((node) =>
    node.kind === 'defer' ? [...walk(node)] : HANDING_ON.has(node.kind) ? [node] : [],
  );
  const ids = new Set(silent.map(({ id }) => id));
  return steps.findLast(({ node }) => !ids.has(node))?.isAgent === true;
}
