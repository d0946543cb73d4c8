import { useMutation } from '@tanstack/react-query';
import { Check, ChevronRight, Copy, ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import { ago, statusWord } from '../../../display/words';
import { shortCommit } from '../../../features/plans/branches';
import type { PlanOutline, PlanStatus, TaskStatus } from '../../../index';
import { isOpen } from '../../../protocol/run';
import type { Overview, PlanView } from '../../shapes';
import { url, useApi } from '../data/api';
import { PlanItems } from '../inbox/plan-items';
import { Empty, Loading, Mark, Page, Problem, RunLink, Status } from '../parts/basics';
import { Markdown, Plain } from '../parts/text';

const REFRESH_MS = 1000;

interface Props {
  plans?: PlanOutline[];
  runs: Overview['runs'];
  error: Error | null;
  chosen?: string;
}

export function Plans({ plans, runs, error, chosen }: Props): ReactNode {
  if (!plans)
    return <Page title="Plans">{error ? <Problem error={error} /> : <Loading what="plans" />}</Page>;
  const plan = chosen
    ? plans.find(({ name }) => name === chosen)
    : (plans.find(({ runId }) => runs.some(({ id, status }) => id === runId && isOpen(status))) ?? plans[0]);
  const picker = plans.length > 1 && plan && (
    <select
      aria-label="Plan"
      value={plan.name}
      onChange={({ target }) => (location.hash = url`#/plans/${target.value}`)}
    >
      {plans.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
  return (
    <Page title={plan ? `Plan: ${plan.name}` : 'Plans'} tools={picker}>
      <Problem error={error} />
      {!plan && chosen && (
        <Empty Icon={ListChecks} title={`This project has no plan ${chosen}`}>
          <a href="#/plans">Show its plans</a>
        </Empty>
      )}
      {!plan && !chosen && (
        <Empty Icon={ListChecks} title="This project has no plan">
          A plan is many tasks, built side by side and merged. Write one with{' '}
          <code>tenuto plan prepare "your goal"</code>.
        </Empty>
      )}
      {plan && <OnePlan outline={plan} />}
    </Page>
  );
}

function OnePlan({ outline }: { outline: PlanOutline }): ReactNode {
  const { data, error } = useApi<PlanView>(url`/plans/${outline.name}/view`, REFRESH_MS);
  const { problem, status, draft } = data ?? {};
  return (
    <>
      {!data && !error && <Loading what="the plan" />}
      <Problem error={error ?? (problem ? { message: problem } : undefined)} />
      {status && <PlanProgress plan={status} outline={outline} />}
      {draft && <Draft key={draft} text={draft} />}
    </>
  );
}

function Draft({ text }: { text: string }): ReactNode {
  const copy = useMutation({ mutationFn: () => navigator.clipboard.writeText(text) });
  return (
    <section className="card stack">
      <header className="row">
        <h2 className="grow">Pull request draft</h2>
        <button onClick={() => copy.mutate()}>
          {copy.isSuccess ? <Check size={14} /> : <Copy size={14} />} {copy.isSuccess ? 'Copied' : 'Copy'}
        </button>
      </header>
      <Problem error={copy.error && { message: 'The browser refused to copy. Select the text instead.' }} />
      <Markdown text={text} />
    </section>
  );
}

function PlanProgress({ plan, outline }: { plan: PlanStatus; outline: PlanOutline }): ReactNode {
  const tasks = plan.phases.flatMap((phase) => phase.tasks);
  const count = (wanted: string): number => tasks.filter(({ state }) => state === wanted).length;
  const [merged, blocked] = [count('merged'), count('blocked')];
  return (
    <>
      <div className="card stack">
        {plan.goal && <p>{plan.goal}</p>}
        <progress aria-label="Tasks merged" value={merged} max={tasks.length} />
        <div className="row wrap">
          <span className="muted grow">
            {merged} of {tasks.length} merged on <code>{plan.branch}</code>
            {blocked > 0 && `, ${blocked} blocked`}
          </span>
          {plan.run ? (
            <>
              <RunLink id={plan.run.id} />
              <Status status={statusWord(plan.run)} />
            </>
          ) : (
            merged < tasks.length && <code>tenuto plan run {plan.name}</code>
          )}
        </div>
      </div>
      {outline.items.length > 0 && <PlanItems plan={outline} />}
      {plan.phases.map(({ name, tasks: own, approvedCommit }, index) => (
        <section key={index} className="stack">
          <h2>
            {name}{' '}
            {approvedCommit && <span className="muted">approved at {shortCommit(approvedCommit)}</span>}
          </h2>
          <div className="card tasks">
            {own.map((task) => (
              <Task key={task.id} task={task} />
            ))}
          </div>
        </section>
      ))}
    </>
  );
}

function Task({
  task: { id, title, state, reason, waitsFor, evidence, timeline, worktree },
}: {
  task: TaskStatus;
}): ReactNode {
  return (
    <details open={state === 'blocked'}>
      <summary className="row">
        <ChevronRight size={14} className="muted" />
        <b>{id}</b>
        <span className="grow">{title}</span>
        <Status status={state === 'waiting' ? `waits for ${waitsFor.join(', ')}` : state} />
      </summary>
      <div className="stack">
        <Plain className="problem" text={reason ?? ''} />
        {evidence && (
          <h3>
            Evidence for {shortCommit(evidence.commit)} {evidence.lapsed && <Status status="lapsed" />}
          </h3>
        )}
        {evidence?.criteria.map(({ criterion, met, reason: why }, index) => (
          <div key={index}>
            <Mark status={met ? 'passed' : 'failed'} /> {criterion} <span className="muted">({why})</span>
          </div>
        ))}
        {evidence?.checks.map(({ command, passed, output }) => (
          <details key={command}>
            <summary>
              <Mark status={passed ? 'passed' : 'failed'} /> <code>{command}</code>
            </summary>
            <Plain className="inset" text={output} />
          </details>
        ))}
        <div className="muted">
          {timeline.map(({ at, kind, text }, index) => (
            <div key={index}>
              {ago(at)} · {kind}: {text}
            </div>
          ))}
          {worktree ? <code>{worktree}</code> : timeline.length === 0 && 'It has not started.'}
        </div>
      </div>
    </details>
  );
}
