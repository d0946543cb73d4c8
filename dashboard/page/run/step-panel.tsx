import { RotateCcw, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { cost, counted, duration } from '../../../display/words';
import type { StepRecord } from '../../../index';
import { isActive } from '../../../protocol/run';
import { Status } from '../parts/basics';
import { Plain } from '../parts/text';
import { Conversation } from './conversation';
import { labelOf } from './figures';
import { TellForm } from './tell-form';

interface Props {
  run: string;
  /** The passes and items of one box. */
  steps: StepRecord[];
  first?: string;
  rerun?: (step: string) => void;
  close: () => void;
}

export function StepPanel({ run, steps, first, rerun, close }: Props): ReactNode {
  const [picked, pick] = useState(first);
  const step = steps.find(({ id }) => id === picked) ?? steps.find(isActive) ?? steps.at(-1);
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
    <section className="stack" aria-label="Step">
      <header className="row">
        <h2 className="grow">{step ? labelOf(step) : 'This has not run'}</h2>
        {step && <Status status={step.status} />}
        <button className="quiet" aria-label="Close" onClick={close}>
          <X size={16} />
        </button>
      </header>
      {steps.length > 1 && (
        <select aria-label="Pass or item" value={step?.id} onChange={({ target }) => pick(target.value)}>
          {steps.map(({ id, name, status }, index) => (
            <option key={id} value={id}>{`${index + 1} of ${steps.length}: ${name}, ${status}`}</option>
          ))}
        </select>
      )}
      {step && (
        <>
          <div className="row wrap">
            <span className="muted grow">{figures.filter(Boolean).join(' · ')}</span>
            {rerun && (
              <button onClick={() => rerun(step.id)}>
                <RotateCcw size={14} /> Rerun from here
              </button>
            )}
          </div>
          <Plain className="problem" text={step.error ?? ''} />
          <Plain text={step.message ?? ''} />
          <Conversation key={step.id} run={run} step={step} />
          <TellForm key={`tell ${step.id}`} run={run} step={step} />
        </>
      )}
    </section>
  );
}
