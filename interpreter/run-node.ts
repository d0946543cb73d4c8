import type { ActivityStep, Node } from '../dsl/compiled-flow';
import { runBest } from './blocks/best';
import { runCall } from './blocks/call';
import { runChoice } from './blocks/choice';
import { runDefer, runWithCleanUp } from './blocks/defer';
import { runEach } from './blocks/each';
import { runParallel } from './blocks/parallel';
import { runRace } from './blocks/race';
import { runRoute } from './blocks/route';
import { runJump, runLabel, runSequence } from './blocks/sequence';
import { runSerial } from './blocks/serial';
import { runWorktree } from './blocks/worktree';
import type { Frame } from './frame';
import { Abandoned } from './halt';
import { standsForData } from './large-values';
import { describeReports, onEveryTry, type Outcome } from './outcome';
import { isActivityStep, runActivity } from './steps/activity';
import { runAgent, runGuard } from './steps/agent';
import { runAsk } from './steps/ask';
import { runFail, runNotify, runStop, runValue, runWait, runWaitFor } from './steps/built-in';
import { runCheckpoint } from './steps/checkpoint';
import { runCommand } from './steps/command';

export type Runner<N extends Node> = (node: N, frame: Frame, previous: Outcome) => Promise<Outcome>;

const RUNNERS = {
  agent: redoable(runAgent),
  command: redoable(runCommand),
  guard: redoable(runGuard),
  ask: redoable(runAsk),
  checkpoint: runCheckpoint,
  wait: runWait,
  'wait-for': runWaitFor,
  notify: runNotify,
  value: runValue,
  fail: runFail,
  stop: runStop,
  sequence: runSequence,
  label: runLabel,
  jump: runJump,
  choice: runChoice,
  route: runRoute,
  parallel: redoable(runParallel),
  each: redoable(runEach),
  race: redoable(runRace),
  best: redoable(runBest),
  worktree: redoable(runWorktree),
  serial: redoable(runSerial),
  defer: runDefer,
  call: redoable(runCall),
} satisfies { [N in Exclude<Node, ActivityStep> as N['kind']]: Runner<N> };

export async function runNode(node: Node, frame: Frame, previous: Outcome): Promise<Outcome> {
  if (frame.isAbandoned()) throw new Abandoned();
  const outcome = await opened(await runnerOf(node)(node, frame, previous), frame);
  const name = node.capture;
  if (name === undefined) return outcome;

  const keep = (kept: Outcome): Outcome => {
    frame.scope.capture(name, kept);
    return kept;
  };
  // A redo that was only handed on repeats an earlier node, which this name did not capture.
  return outcome.redo === previous.redo ? keep(outcome) : onEveryTry(outcome, keep);
}

function runnerOf(node: Node): Runner<Node> {
  // Its last step cannot be retried alone, since the clean-up has removed what that needs.
  if (node.kind === 'sequence' && node.cleansUp) return redoable(runWithCleanUp) as Runner<Node>;
  if (!isActivityStep(node)) return RUNNERS[node.kind] as Runner<Node>;
  // A checkpoint offers no retry of an operation.
  return (node.kind === 'operation' ? runActivity : redoable(runActivity)) as Runner<Node>;
}

/** A failure's variable holds its fields beside its error, so they cannot stay behind a token. */
async function opened(outcome: Outcome, { scope }: Frame): Promise<Outcome> {
  if (!outcome.failure || !standsForData(outcome.output)) return outcome;
  return { ...outcome, output: await scope.reader.read('asData', outcome.output) };
}

/** Lets a person at the next checkpoint have this node run again. */
function redoable<N extends Node>(runner: Runner<N>): Runner<N> {
  const run: Runner<N> = async (node, frame, previous) => {
    const outcome = await runner(node, frame, previous);
    const redo: Outcome['redo'] = (note, lane) => {
      const retries = [...(frame.retries ?? []), { attempt: describeReports(outcome.reports), note }];
      return run(node, { ...frame, lane, retries }, previous);
    };
    return { ...outcome, redo };
  };
  return run;
}
