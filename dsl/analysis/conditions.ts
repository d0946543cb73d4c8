import type { Condition, Operand } from '../compiled-flow';
import type { Span } from '../source/source';
import { type Expression, leavesOf, type Term, termsOf } from '../syntax/expression';
import type { Text } from '../syntax/text';
import type { ConditionToken } from '../syntax/tokens';
import { findAgent } from './agents';
import { refuseStatusInProse } from './false-handlers';
import type { ExpectedType } from './inference';
import { definedQuestion, questionOf } from './questions';
import { fixedText, type Site, templateOf } from './templates';

type NameTerm = Extract<Term, { kind: 'name' }>;

export const STATUS_FIELDS = ['passed', 'success', 'failed', 'approved', 'rejected'] as const;

/** A condition is evaluated when every name in it is known. Any other is a question for a model. */
export function conditionOf(token: ConditionToken, site: Site): Condition {
  const condition = readCondition(token, site);
  refuseStatusInProse(condition, token, site.flow);
  return condition;
}

function readCondition({ expression, prose, span }: ConditionToken, site: Site): Condition {
  const { symbols, variables, reporter } = site.flow;
  const leaves = expression ? leavesOf(expression) : [];
  const unknown = leaves.flatMap((leaf) => unknownNames(leaf, site))[0];
  if (expression && !unknown) return formulaOf(expression, span, site);

  const kind = unknown && symbols.proseKind(unknown.name);
  if (kind) reporter.report(unknown.span, 'prose-definition', { name: unknown.name, kind });
  else if (unknown) {
    const meant = variables.meantBy(unknown.name)?.name;
    const looksEvaluated = unknown.path.length > 0 || leaves.some(isComparisonBySymbol);
    if (meant || looksEvaluated)
      reporter.report(unknown.span, 'left-to-model', { name: unknown.name, meant });
  }
  return questionOf(prose, site);
}

function unknownNames(leaf: Expression, site: Site): NameTerm[] {
  const names = termsOf(leaf).filter((term) => term.kind === 'name');
  const isDefined = ({ name, path }: NameTerm): boolean =>
    leaf.kind === 'term' && path.length === 0 && site.flow.symbols.entry('condition', name) !== undefined;
  return names.filter((term) => !isValue(term, site) && !isDefined(term));
}

function isValue({ name, path }: NameTerm, { flow, item }: Site): boolean {
  const { kind } = flow.variables.lookUp(name, item);
  if (kind !== 'unknown' && kind !== 'own-capture') return true;
  return path.length === 0 && (flow.params.has(name) || flow.symbols.constants.has(name));
}

function isComparisonBySymbol(expression: Expression): boolean {
  return expression.kind === 'compare' && expression.operator !== 'contains';
}

function formulaOf(expression: Expression, span: Span, site: Site): Condition {
  const { flow } = site;
  switch (expression.kind) {
    case 'else':
      return expression;
    case 'status':
    case 'branches':
      if (flow.previous) flow.inference.require(flow.previous, 'status');
      else flow.reporter.report(span, 'no-subject');
      return expression;
    case 'available': {
      const { text: name, span } = expression.name;
      const agent = findAgent(name, site);
      if (agent) flow.observer?.agent(flow, agent, span);
      else flow.reporter.report(span, 'unknown-runner', { name, meant: flow.symbols.meantBy(name) });
      return { kind: 'available', name, known: agent !== undefined, runner: agent?.runner };
    }
    case 'not':
      return { kind: 'not', condition: formulaOf(expression.operand, span, site) };
    case 'and':
    case 'or':
      return {
        kind: expression.kind,
        conditions: expression.operands.map((each) => formulaOf(each, span, site)),
      };
    case 'term':
      return truthOf(expression.term, site);
    case 'compare':
      return comparisonOf(expression, site);
  }
}

function truthOf(term: Term, site: Site): Condition {
  // In `passed and "it looks right"`, the quoted part is a question.
  if (term.kind === 'text' && term.quoted) return questionOf(term.text, site);
  const defined = term.kind === 'name' && !isValue(term, site) && definedQuestion(term.name, term.span, site);
  return defined || (statusOf(term, site) ?? { kind: 'truthy', operand: operandOf(term, 'truth', site) });
}

function comparisonOf(
  { left, operator, right }: Extract<Expression, { kind: 'compare' }>,
  site: Site,
): Condition {
  if (
    right.kind === 'literal' &&
    typeof right.value === 'boolean' &&
    (operator === '==' || operator === '!=')
  ) {
    const status = statusOf(left, site);
    if (status) return right.value === (operator === '==') ? status : { kind: 'not', condition: status };
  }
  const wantBeside = (other: Term): ExpectedType => {
    if (operator === 'contains' || (other.kind === 'text' && other.quoted)) return 'any';
    if (other.kind !== 'literal') return operator === '==' || operator === '!=' ? 'any' : 'number';
    const type = typeof other.value;
    return type === 'number' || type === 'boolean' ? type : Array.isArray(other.value) ? 'list' : 'any';
  };
  return {
    kind: 'compare',
    left: operandOf(left, wantBeside(right), site),
    operator,
    right: operandOf(right, wantBeside(left), site),
  };
}

function statusOf(term: Term, site: Site): Condition | undefined {
  if (term.kind !== 'name' || term.path.length !== 1) return undefined;
  const field = STATUS_FIELDS.find((field) => field === term.path[0]);
  if (!field) return undefined;
  operandOf({ ...term, path: [] }, 'status', site);
  return { kind: 'status-of', variable: term.name, field };
}

function operandOf(term: Term, want: ExpectedType, site: Site): Operand {
  if (term.kind === 'literal') return { literal: term.value };
  if (term.kind === 'text') return operandOfText(term.text.pieces, site);
  const { name, path, span } = term;
  const { variables, inference, params, reporter, observer } = site.flow;
  const found = variables.lookUp(name, site.item);
  const isParam = found.kind !== 'variable' && params.has(name);
  observer?.value(site.flow, site.item, isParam ? 'param' : 'variable', name, span);
  if (found.kind === 'variable') inference.require(found.origin, want, path);
  else if (isParam) return { param: name };
  else if ('line' in found) reporter.report(span, found.kind, { name, line: found.line });
  else return operandOfText([{ kind: 'constant', name, typed: name, span }], site);
  return { variable: name, path };
}

function operandOfText(pieces: Text['pieces'], site: Site): Operand {
  const template = templateOf(pieces, site);
  const text = fixedText(template);
  if (text !== undefined) return { literal: text };
  const [only] = template;
  return template.length === 1 && typeof only === 'object' && 'param' in only ? only : { text: template };
}
