import { code, didYouMean, error, warning } from '../wording';

const ALWAYS_HINT = 'write `defer() => [ … ]` before the steps that may fail';
const ALWAYS_NOTES = [
  'This cleans up however the steps end, and still fails if one did:',
  '  Bash:"touch lock" ->',
  '  defer() => [ Bash:"rm lock" ] ->',
  '  first -> second',
];
const FAILURE_HINT = 'put the steps in brackets, and follow them with `(if failed)~>`';
const FAILURE_NOTES = [
  'Without the `@fail`, the failure counts as handled:',
  '  [ first -> second ]:work ->',
  '  (if failed)~> [ Bash:"./undo" -> @fail:"{work}" ]',
];

/** What runs when: brackets, arms, loops and blocks. */
export const ORDER_PROBLEMS = {
  'mixed-operators': () =>
    warning(
      'these brackets mix `->` and `||`, and `||` binds tighter',
      'add brackets: `[[a -> b] || c]` or `[a -> [b || c]]`',
    ),
  'empty-arm': () => error('no step follows this condition', 'write `~>` and the step that it guards'),
  'lone-else': () =>
    error('`(else)` has no condition before it', 'put it after an arm such as `(if …)~> step`'),
  'arm-goes-on': ({ line, end }: { line: number; end: string }) =>
    warning(
      `this arm reaches line ${line} and runs to ${end}`,
      'none of it runs unless the condition holds',
      [
        'To go on after the arm in any case, put it in brackets:',
        '  [ (if …)~> step ] -> next',
        'or indent it under its condition:',
        '  (if …)~>',
        '    step ->',
        '  next',
      ],
    ),
  'branch-in-arm': () =>
    warning(
      'the step after this `||` is part of the arm before it',
      'write `(if …)~> [a || b]`, or `[ (if …)~> a ] || b` to run it in any case',
    ),
  'which-choice': ({ inner, outer }: { inner: number; outer: number }) =>
    warning(
      `this is the next arm of the inner choice on line ${inner}, not of the outer one on line ${outer}`,
      'settle it with brackets',
      [
        'inner: (if …)~> [ step (if …)~> a -> (if …)~> b ]',
        'outer: (if …)~> [ step (if …)~> a ] -> (if …)~> b',
      ],
    ),
  'ragged-arm': ({ line }: { line: number }) =>
    warning(
      `this starts a new choice inside the indented arm of line ${line}`,
      `for a next arm, indent it no deeper than line ${line}`,
    ),
  'status-of-subject': ({ line }: { line: number }) =>
    warning(
      `this is the next arm of the choice on line ${line}, so it is not about the step just before it`,
      'to ask about that step, drop the operator; otherwise put the arm above in brackets',
    ),
  'no-subject': () =>
    error('no step comes before this condition, so there is no status to ask for', 'put it after a step'),
  'not-a-handler': ({ name, is, when }: { name: string; is: string; when: 'always' | 'on failure' }) =>
    error(
      `${code(name)} is only ${is}, so a failure before it ends the run without reaching it`,
      when === 'always' ? ALWAYS_HINT : FAILURE_HINT,
      [
        ...(when === 'always' ? ALWAYS_NOTES : FAILURE_NOTES),
        'If it is meant only for runs that pass, give it another name.',
      ],
    ),
  'always-condition': ({ text }: { text: string }) =>
    error(
      `${code(`(${text})`)} would be put to a model, and never after a failure`,
      ALWAYS_HINT,
      ALWAYS_NOTES,
    ),
  'failure-condition': ({ text }: { text: string }) =>
    error(
      `${code(`(${text})`)} would be put to a model, and never after a failure`,
      'write `(if failed)`; for a model to judge the output of a step that passed, put the question in quotes',
    ),
  'prose-after-command': ({ text }: { text: string }) =>
    warning(
      `${code(`(${text})`)} is put to a model, and does not handle a failure of the command`,
      'write `(if failed)`; for a model to judge its output, put the question in quotes',
    ),
  'never-runs': ({ after }: { after: string }) =>
    warning(
      `this never runs, because it follows ${code(after)}`,
      `to go on in other cases, write ${code(`[ (if …)~> ${after} ] -> …`)}`,
    ),
  'jump-out': ({ name }: { name: string }) =>
    error(
      `the jump to ${code(name)} would leave a \`||\` branch or a block`,
      'jump after the closing bracket, or move the label inside',
    ),
  'jump-in': ({ name, line }: { name: string; line: number }) =>
    error(
      `the jump to ${code(name)} on line ${line} would enter a bracket or an arm that has closed`,
      'move the label out; for a new checkpoint, give this one a prompt or another name',
    ),
  'jump-to-checkpoint': ({ name, line }: { name: string; line: number }) =>
    warning(
      `this jumps back to ${code(name)} on line ${line}, which pauses on every pass`,
      'for a new checkpoint, give this one a prompt or another name',
    ),
  'label-without-jump': ({ name }: { name: string }) =>
    warning(
      `nothing jumps back to ${code(name)}, so it is a checkpoint and \`max\` does nothing`,
      `add a jump such as ${code(`(if failed)~> ${name}`)}`,
    ),
  'label-does-not-pause': ({ name }: { name: string }) =>
    warning(
      `${code(name)} starts a loop and does not pause, so only \`max\` applies to it`,
      'give it a prompt to make it a checkpoint too',
    ),
  'unknown-block': ({ name, meant }: { name: string; meant?: string }) =>
    error(
      `${code(name)} is not a block`,
      didYouMean(meant) ?? '`=>` follows `each`, `race`, `best`, `route` or `worktree`; `->` joins steps',
    ),
  'race-of-sequence': () =>
    error('`race` takes branches joined by `||`', 'give a branch of several steps its own brackets'),
  'defer-as-branch': () =>
    error(
      'this `defer` is a whole branch, so it has nothing to wait for',
      'put it before the group, with `->`',
    ),
  'defer-ends-group': () =>
    warning(
      'no step follows this `defer` in its brackets, so its clean-up runs at once',
      'put the steps that need the resource inside these brackets, or the `defer` outside them',
    ),
  'defer-has-no-output': () =>
    error('`defer` runs later, so it has no output to capture', 'remove the capture'),
  'best-of-sequence': () =>
    error('`best` takes branches joined by `||`', 'give a branch of several steps its own brackets'),
  'best-of-some-arms': () =>
    error(
      'in `best`, either every branch has a condition or none has',
      'write `(if true)~>` before each that always takes part',
    ),
  'best-by-human-has-no-model': () =>
    error('with `by=human`, no model compares the branches', 'remove `model` and `budget`'),
  'route-without-arms': () =>
    error('`route` takes only arms', 'write `[ (if "…")~> a || (if "…")~> b || (else)~> c ]`'),
  'route-arm': () => error('an arm of `route` has one description and its steps', 'write `(if "…")~> step`'),
  'late-schedule': () =>
    error('a flow has one `@schedule`, which stands before the first step', 'move or remove this one'),
  'late-trigger': () =>
    error('a flow has one `@on`, which stands before the first step', 'move or remove this one'),
  'trigger-and-schedule': () =>
    error('a flow has `@on` or `@schedule`, not both', 'write a flow for each, and `@call` what they share'),
  'trigger-source': () =>
    error(
      '`@on` takes one source of events',
      'write `file="inbox/*.md"`, `push="main"`, `webhook` or `github="issues.labeled"`',
    ),
  'bad-trigger': ({ reason, help }: { reason: string; help: string }) => error(reason, help),
  'bad-schedule': ({ reason }: { reason: string }) =>
    error(`invalid schedule: ${reason}`, 'write five cron fields, as in "0 8 * * *", or "every 6h"'),
};
