import { ExternalLink, Network } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { cost, dailyBudgetWait, duration, statusWord } from '../../../display/words';
import { isOpen } from '../../../protocol/run';
import { keptMs } from '../../../record/breaks';
import { codeAddress } from '../code/address';
import { url, useAction } from '../data/api';
import { folderName, useNow } from '../data/browser';
import type { LiveRun } from '../data/feed';
import { Problem, Status } from '../parts/basics';
import type { Resume } from './resume';

export function RunHeader({
  live: { run, steps, temporalUrl },
  resume,
}: {
  live: LiveRun;
  resume: Resume;
}): ReactNode {
  const { id, status, usage, budgetUsd } = run;
  const action = useAction();
  const before = useMemo(() => keptMs(steps, run.startedAt), [steps, run.startedAt]);
  const now = useNow(isOpen(status));
  const elapsed = (run.endedAt ? Date.parse(run.endedAt) : now) - Date.parse(run.startedAt);
  const figures = [
    folderName(run.project),
    duration(before + elapsed) + (before > 0 ? ` (${duration(elapsed)} since resumed)` : ''),
    usage.costUsd > 0 && `${cost(usage.costUsd)} of ${cost(budgetUsd)}`,
    dailyBudgetWait(run),
    run.heldUp,
  ];
  const post = (verb: string) => () => action.mutate([url`/runs/${id}/${verb}`]);
  return (
    <>
      <header className="row wrap bar">
        <h1>{id}</h1>
        <Status status={statusWord(run)} />
        <span className="muted grow run-facts">{figures.filter(Boolean).join(' · ')}</span>
        <a className="row" href={codeAddress({ run: id })}>
          <Network size={13} /> Changed code
        </a>
        {temporalUrl && (
          <a className="row" href={temporalUrl} target="_blank" rel="noreferrer">
            Temporal <ExternalLink size={13} />
          </a>
        )}
        <fieldset className="row wrap" disabled={action.isPending || resume.isPending}>
          {isOpen(status) && (
            <button onClick={post(run.paused ? 'unpause' : 'pause')}>
              {run.paused ? 'Unpause' : 'Pause'}
            </button>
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
            <button onClick={() => resume.start({ skip: true })}>Skip the failed step</button>
          )}
          {!isOpen(status) && status !== 'completed' && (
            <button className="primary" onClick={() => resume.start({})}>
              Resume
            </button>
          )}
        </fieldset>
      </header>
      <Problem error={resume.error ?? action.error} />
      {resume.offer}
    </>
  );
}
