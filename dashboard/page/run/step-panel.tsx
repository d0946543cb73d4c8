import { RotateCcw, X } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { nameWithItem } from '../../../display/items';
import { cost, counted, duration } from '../../../display/words';
import type { Node } from '../../../dsl/compiled-flow';
import { showArgument, showText } from '../../../dsl/show';
import { walk } from '../../../dsl/walk';
import type { StepRecord } from '../../../index';
import { hasFailed, isActive } from '../../../protocol/run';
import type { Drawing } from '../../shapes';
import { Status } from '../parts/basics';
import { Plain } from '../parts/text';
import { Conversation } from './conversation';
import { labelOf } from './figures';
import { placesIn, statusOf, telling } from './standing';
import { TellForm } from './tell-form';

/** These run nothing, so they have no log. */
const UNLOGGED = new Set<Node['kind'] | undefined>([
  'ask',
  'checkpoint',
  'value',
  'wait',
  'wait-for',
  'notify',
  'stop',
  'fail',
]);

interface Props {
  run: string;
  drawing: Drawing;
  /** The box that was chosen. */
  node: string;
  /** Its passes and items. */
  steps: StepRecord[];
  first?: string;
  rerun?: (step: string) => void;
  close: () => void;
}

export function StepPanel({ run, drawing, node: chosen, steps, first, rerun, close }: Props): ReactNode {
  const [picked, pick] = useState(first);
  const nodes = useMemo(() => new Map([...walk(drawing.body)].map((one) => [one.id, one])), [drawing]);
  const places = useMemo(() => placesIn(drawing.body), [drawing]);
  const step = steps.find(({ id }) => id === picked) ?? telling(steps, places);
  const node = nodes.get(step?.node ?? chosen);
  const { usage, model, branch } = step ?? {};
  const figures = [
    step && !isActive(step) && duration(step.ms),
    cost(step?.costUsd ?? 0),
    model,
    usage && counted(usage.inputTokens + usage.outputTokens, 'token'),
    branch,
    step?.kept && 'kept from before',
  ];
  return (
    <section className="stack" aria-label="Step" ref={reveal}>
      <header className="row">
        <h2 className="grow">
          {step ? labelOf(step) : drawing.chart.nodes.find(({ id }) => id === chosen)?.name}
        </h2>
        {step ? (
          <Status status={statusOf(step)} />
        ) : (
          node && 'name' in node && node.kind !== 'label' && <Status status="not run" />
        )}
        <button className="quiet" aria-label="Close" onClick={close}>
          <X size={16} />
        </button>
      </header>
      {steps.length > 1 && (
        <select aria-label="Pass or item" value={step?.id} onChange={({ target }) => pick(target.value)}>
          <Options steps={steps} />
        </select>
      )}
      {step && (
        <div className="row wrap">
          <span className="muted grow">{figures.filter(Boolean).join(' · ')}</span>
          {rerun && (
            <button onClick={() => rerun(step.id)}>
              <RotateCcw size={14} /> Rerun from here
            </button>
          )}
        </div>
      )}
      {/* An agent's conversation starts with its prompt. */}
      {node && !(step && node.kind === 'agent') && <Plain className="inset" text={textOf(node, step)} />}
      {step && (
        <>
          <Plain className="problem" text={step.error ?? ''} />
          <Plain className="muted" text={step.message ?? ''} />
          {step.output ? (
            <Plain text={step.output} />
          ) : (
            !UNLOGGED.has(node?.kind) && <Conversation run={run} step={step} />
          )}
          <TellForm key={step.spool} run={run} step={step} />
        </>
      )}
    </section>
  );
}

/** Among many items, those that failed come first. */
function Options({ steps }: { steps: StepRecord[] }): ReactNode {
  const optionsFor = (isWanted: (step: StepRecord) => boolean): ReactNode[] =>
    steps.flatMap((one, index) =>
      isWanted(one) ? (
        <option
          key={one.id}
          value={one.id}
        >{`${index + 1} of ${steps.length}: ${nameWithItem(one)}, ${statusOf(one)}`}</option>
      ) : (
        []
      ),
    );
  if (!steps.some((one) => one.item !== undefined && hasFailed(one))) return optionsFor(() => true);
  return (
    <>
      <optgroup label="Failed">{optionsFor(hasFailed)}</optgroup>
      <optgroup label="The rest">{optionsFor((one) => !hasFailed(one))}</optgroup>
    </>
  );
}

/** Open questions stand above it, and on a phone the graph is below it. */
function reveal(panel: HTMLElement | null): void {
  const top = panel?.getBoundingClientRect().top ?? 0;
  if (top < 0 || top > innerHeight / 2) panel?.scrollIntoView();
}

/** With the values that it had, unless that text has lost some of it. */
function textOf(node: Node, step: StepRecord | undefined): string {
  const written = writtenIn(node);
  return step?.text && !step.text.endsWith('…') && !written.includes('\n') ? step.text : written;
}

/** Its command, prompt, value or arguments, as the flow has them. */
function writtenIn(node: Node): string {
  if (node.kind === 'value') return showArgument(node.value);
  if (!('arguments' in node)) return showText(node);
  return Object.entries(node.arguments)
    .map(([name, value]) => `${name}=${showArgument(value)}`)
    .join('\n');
}
