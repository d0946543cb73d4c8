import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { isProgram } from '../../../dsl/programs';
import type { StepRecord, TranscriptPart } from '../../../index';
import { isActive } from '../../../protocol/run';
import { url } from '../data/api';
import { useFeed } from '../data/feed';
import { Loading, Problem } from '../parts/basics';
import { Diff, Markdown, Plain } from '../parts/text';

const ALL = 1_000_000;

interface Props {
  run: string;
  step: StepRecord;
  /** How many parts to show, from the end. */
  last?: number;
}

function mergeTranscript(before: TranscriptPart[] = [], added: TranscriptPart[]): TranscriptPart[] {
  return [...new Map([...before, ...added].map((one) => [one.part, one])).values()].sort(
    (left, right) => left.part - right.part,
  );
}

/** What a step was told, said and did. */
export function Conversation({ run, step, last = ALL }: Props): ReactNode {
  // Its end makes a new feed, which has the last line too. So does a new spool, under an id that is used again.
  const { state: all, error } = useFeed(
    url`/runs/${run}/steps/${step.id}?last=${last}&live=${String(isActive(step))}&spool=${step.spool}`,
    mergeTranscript,
  );
  const parts = all?.slice(-last) ?? [];
  // An agent program's log has what its commands printed in between.
  const isProse = (step.isAgent ?? step.model !== undefined) && !isProgram(step.runner ?? '');
  return (
    <div className="stack conversation">
      {parts.map((part) => (
        <div key={part.part} className="stack">
          {part.prompt && (
            <details open={part.prompt.length < 1500}>
              <summary>Prompt</summary>
              <Plain className="inset" text={part.prompt} />
            </details>
          )}
          {part.tool ? (
            <ToolCall part={part} isRunning={isActive(step) && part === parts.at(-1)} />
          ) : isProse ? (
            <>
              <Markdown text={part.stdout} />
              <Plain className="muted" text={part.stderr} />
            </>
          ) : (
            <Streams part={part} />
          )}
        </div>
      ))}
      {!all && !error && <Loading what="the output" />}
      {all?.every(({ prompt, tool, stdout, stderr }) => !(prompt ?? tool) && !stdout && !stderr) && (
        <p className="muted">{isActive(step) ? 'No output yet.' : 'No output.'}</p>
      )}
      <Problem error={error} />
    </div>
  );
}

function ToolCall({ part, isRunning }: { part: TranscriptPart; isRunning: boolean }): ReactNode {
  const { tool, change, stdout, stderr } = part;
  const title = (
    <>
      <Wrench size={12} /> <code>{tool}</code>
    </>
  );
  if (!change && !stdout && !stderr) return <p className="muted call">{title}</p>;
  return (
    <details open={isRunning || change !== undefined}>
      <summary>{title}</summary>
      <div className="inset">
        {change && <Diff text={change} />}
        <Streams part={part} />
      </div>
    </details>
  );
}

/** Nothing says which of the two wrote last, so each keeps its own end in view. */
function Streams({ part: { stdout, stderr } }: { part: TranscriptPart }): ReactNode {
  return (
    <>
      <Plain text={stdout} />
      {stderr && (
        <div className={stdout ? 'tail beside' : 'tail'}>
          <Plain className="muted" text={stderr} />
        </div>
      )}
    </>
  );
}
