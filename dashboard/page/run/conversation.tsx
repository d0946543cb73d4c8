import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import type { StepRecord, TranscriptPart } from '../../../index';
import { isActive } from '../../../protocol/run';
import { url } from '../data/api';
import { useFeed } from '../data/feed';
import { Problem } from '../parts/basics';
import { Markdown, Plain } from '../parts/text';

const ALL = 1_000_000;

function mergeTranscript(before: TranscriptPart[] = [], added: TranscriptPart[]): TranscriptPart[] {
  return [...new Map([...before, ...added].map((one) => [one.part, one])).values()].sort(
    (left, right) => left.part - right.part,
  );
}

/** What a step was told, said and did. */
export function Conversation({
  run,
  step,
  last = ALL,
}: {
  run: string;
  step: StepRecord;
  last?: number;
}): ReactNode {
  // Its end makes a new feed, which has the last line too.
  const { state: all, error } = useFeed(
    url`/runs/${run}/steps/${step.id}?last=${last}&live=${String(isActive(step))}`,
    mergeTranscript,
  );
  const parts = all?.slice(-last) ?? [];
  const isAgent = step.model !== undefined || parts.some(({ prompt, tool }) => prompt ?? tool);
  return (
    <div className="stack conversation">
      {parts.map(({ part, prompt, tool, stdout, stderr }) => (
        <div key={part} className="stack">
          {prompt && (
            <details open={prompt.length < 1500}>
              <summary>Prompt</summary>
              <Plain className="inset" text={prompt} />
            </details>
          )}
          {tool ? (
            <details open={isActive(step) && part === parts.at(-1)?.part}>
              <summary>
                <Wrench size={12} /> <code>{tool}</code>
              </summary>
              <Plain className="inset" text={stdout + stderr} />
            </details>
          ) : (
            <>
              {isAgent ? <Markdown text={stdout} /> : <Plain text={stdout} />}
              <Plain className="muted" text={stderr} />
            </>
          )}
        </div>
      ))}
      {all?.every(({ prompt, tool, stdout, stderr }) => !(prompt ?? tool) && !stdout && !stderr) && (
        <p className="muted">{isActive(step) ? 'No output yet.' : 'No output.'}</p>
      )}
      <Problem error={error} />
    </div>
  );
}
