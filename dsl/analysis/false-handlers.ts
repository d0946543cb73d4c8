import type { Condition } from '../compiled-flow';
import { textOf } from '../source/source';
import { isSlip } from '../spelling';
import { asksForStatus } from '../syntax/expression';
import { asTyped } from '../syntax/text';
import type { ConditionToken } from '../syntax/tokens';
import {
  type ActionItem,
  type ArmItem,
  type ChoiceItem,
  type Item,
  keywordOf,
  type StepItem,
} from '../syntax/tree';
import { findAgent } from './agents';
import type { FlowContext } from './context';

// Words that handle failures in other languages. Here they would be a checkpoint, a role or a question for a
// model, and a failure ends the run before any of those.

type When = 'always' | 'on failure';

// Names are compared without `@`, `-` and `_`.
const ALWAYS = /^(finally|always(run)?|runalways|(on|at)exit|regardless|ifalways)$/;
const ON_FAILURE = /^(catch|except|(on|if|when|after)(error|err|fail|failed|failure|exception)s?)$/;
/** These may well name a checkpoint or an action, so they count only when nothing says that they do. */
const MAYBE_ALWAYS = /^(cleanup|teardown|ensure|defer|afterall)$/;
const MAYBE_ON_FAILURE = /^(rescue|recover|error|failure|errorhandler|handle(error|failure)s?)$/;

const PASSED = '(?:pass(?:ed|es)?|success(?:ful)?|succe(?:eds|eded)|ok|works|worked)';
const FAILED =
  '(?:fail(?:s|ed|ure|d|led)?|faield|fialed|error(?:ed)?(?: out)?|exception|crash(?:ed|es)|timeout|time[ds] out|unsuccessful)';
const FILLER =
  /\b(?:it|its|is|was|has|the|an?|this|that|on|run|runs|step|command|previous|last|there|whether)\b/g;
const ENDED = '(?:done|finished|completed?|ended|ends|finishes)';
const IN_ANY_CASE = new RegExp(
  `^(?:${ENDED} )?(?:always|finally|anyways?|either way|in (?:any|either|every) case|in (?:all|both) cases|whatever happens|` +
    `(?:regardless|no matter)(?: of)?(?: what(?: happens)?| outcome| result| status| ${PASSED}| ${FAILED})?|` +
    `any (?:outcome|result|status)|even (?:if |after )?${FAILED})$|` +
    `^(?:${PASSED}|${ENDED}) or (?:not|${FAILED})$|^${FAILED} or (?:not|${PASSED})$`,
);
const AFTER_FAILURE = new RegExp(
  `^(?:(?:any|all|anything|something) )?(?:${FAILED}(?: occurr?(?:ed|s))?|(?:did not|didn t|not) (?:${PASSED}|succeed)|` +
    `exit ?(?:code|status) (?:not 0|non ?zero)|non ?zero exit(?: code)?)$`,
);
const LONGEST_PHRASE = 80;

export function handlerKind(name: string): When | undefined {
  const word = wordOf(name);
  if (ALWAYS.test(word) || isSlip(word, 'finally')) return 'always';
  return ON_FAILURE.test(word) ? 'on failure' : undefined;
}

/** Where an item stands: first in an arm, whose condition says when it runs, or later in one about a failure. */
interface Place {
  startsArm?: boolean;
  afterFailure?: boolean;
}

/** Reports `@finally`, `@on-error` and their kin, where a failure would never reach them. */
export function refuseFalseHandlers(items: Item[], flow: FlowContext, outer: Place = {}): void {
  for (const [index, item] of items.entries()) {
    const place = { ...outer, startsArm: outer.startsArm && index === 0 };
    if (item.kind === 'step' || item.kind === 'action') checkName(item, items[index + 1], place, flow);
    if (item.kind === 'choice') doubtProseAfterCommand(items[index - 1], item, flow);
    // A clean-up does run in every case, whatever its steps are called.
    const isDefer = item.kind === 'group' && item.header && keywordOf(item.header) === 'defer';
    if (item.kind === 'group' || item.kind === 'action')
      refuseFalseHandlers(item.items, flow, isDefer ? { startsArm: true, afterFailure: true } : place);
    if (item.kind === 'parallel')
      for (const branch of item.branches) refuseFalseHandlers([branch], flow, place);
    for (const arm of item.kind === 'choice' ? item.arms : [])
      refuseFalseHandlers(arm.items, flow, {
        startsArm: true,
        afterFailure: outer.afterFailure || mayFollowFailure(arm),
      });
  }
}

/** `(if the tests failed)` is right only if the command passes whatever it finds. */
function doubtProseAfterCommand(subject: Item | undefined, { arms }: ChoiceItem, flow: FlowContext): void {
  if (subject?.kind !== 'step' || !/^(ba)?sh$/.test(keywordOf(subject.token))) return;
  for (const { token } of arms.flatMap(({ tests }) => tests)) {
    const text = textOf(token.inside);
    if (
      !token.expression &&
      /^[\w -]+ fail(s|ed)?$/i.test(text) &&
      !AFTER_FAILURE.test(phraseOf(asTyped(token.prose)))
    )
      flow.reporter.report(token.span, 'prose-after-command', { text });
  }
}

function mayFollowFailure({ tests }: ArmItem): boolean {
  return tests.some(({ token }) => /\b(failed|rejected|else|not)\b|!/i.test(textOf(token.inside)));
}

function checkName(
  item: StepItem | ActionItem,
  next: Item | undefined,
  place: Place,
  flow: FlowContext,
): void {
  const { name, token, span } = item;
  const certain = handlerKind(name);
  const when = certain ?? possibleKind(name);
  if (!when || place.startsArm || (place.afterFailure && (when === 'on failure' || !certain))) return;
  const report = (is: string): void => flow.reporter.report(span, 'not-a-handler', { name, is, when });

  if (item.kind === 'action') return certain && report('an action');
  if (item.isJumpedTo || flow.symbols.isDefined(name) || flow.symbols.proseKind(name)) return;
  if (!name.startsWith('@'))
    return certain && !findAgent(name, { flow, item }) ? report('a role for an agent') : undefined;
  const asksPerson = certain
    ? when === 'always' && token.prompt && asTyped(token.prompt).includes('?')
    : (token.prompt ?? token.options ?? item.capture ?? asksForDecision(next));
  if (!asksPerson) report('a checkpoint');
}

function possibleKind(name: string): When | undefined {
  if (MAYBE_ALWAYS.test(wordOf(name))) return 'always';
  return MAYBE_ON_FAILURE.test(wordOf(name)) ? 'on failure' : undefined;
}

function asksForDecision(item: Item | undefined): boolean {
  if (item?.kind === 'group') return asksForDecision(item.items[0]);
  return item?.kind === 'choice' && asksForStatus(item.arms[0]?.tests[0].token.expression);
}

function wordOf(name: string): string {
  return name.toLowerCase().replace(/[@_-]/g, '');
}

/** Reports `(if always)`, `(if error)` and their kin. In quotes, a word for a failure is a question about the output. */
export function refuseStatusInProse(condition: Condition, token: ConditionToken, flow: FlowContext): void {
  const text = textOf(token.inside);
  for (const key of questionsIn(condition)) {
    if (key.length > LONGEST_PHRASE || flow.symbols.entry('condition', key)) continue;
    const phrase = phraseOf(key);
    const parts = phrase.split(' or ');
    if ([phrase, ...parts].some((part) => IN_ANY_CASE.test(part) || isSlip(part, 'always')))
      flow.reporter.report(token.span, 'always-condition', { text });
    else if (!/["']/.test(text.replace(/n't/g, '')) && parts.some((part) => AFTER_FAILURE.test(part)))
      flow.reporter.report(token.span, 'failure-condition', { text });
  }
}

function questionsIn(condition: Condition): string[] {
  if (condition.kind === 'model') return [condition.key];
  return 'conditions' in condition ? condition.conditions.flatMap(questionsIn) : [];
}

function phraseOf(question: string): string {
  const words = question
    .toLowerCase()
    .replace(/!=|>/g, ' not ')
    .replace(/\|\|/g, ' or ')
    .replace(/[^\p{L}\p{N}]+/gu, ' ');
  return words.replace(FILLER, '').replace(/ +/g, ' ').trim();
}
