import type { FlowContext } from '../../dsl/analysis/context';
import { type Moment, partsOf } from '../../dsl/analysis/timeline';
import type { Span } from '../../dsl/source/source';
import { textOf } from '../../dsl/source/source';
import type { Option } from '../../dsl/syntax/data';
import type { StepToken } from '../../dsl/syntax/tokens';

export function holds({ start, end }: Span, offset: number): boolean {
  return start <= offset && offset <= end;
}

/** Where `name` stands in the span. All of the span, if it is spelt otherwise there. */
export function narrow(span: Span, name: string, which: 'first' | 'last' = 'first'): Span {
  const at = which === 'first' ? textOf(span).indexOf(name) : textOf(span).lastIndexOf(name);
  return at < 0 ? span : span.source.span(span.start + at, span.start + at + name.length);
}

/** These, and all that is inside them. */
export function everyMoment(moments: Moment[]): Moment[] {
  return moments.flatMap((moment) => [moment, ...everyMoment(partsOf(moment))]);
}

/** The step, or the head of the block. */
export function headOf(moment: Moment): StepToken | undefined {
  if (moment.kind === 'group') return moment.header;
  return 'token' in moment && moment.token.kind === 'step' ? moment.token : undefined;
}

export function startOf(moment: Moment): Span {
  return moment.kind === 'test' ? moment.token.span : moment.span;
}

/** The compiler gives a declaration such as `@schedule(…)` a stand-in with its span. */
export function optionsWritten(moment: Moment, { document }: FlowContext): Option[] {
  if (moment.kind !== 'broken') return headOf(moment)?.options?.list ?? [];
  const declaration = document.declarations.find(({ span }) => span === moment.span);
  return declaration && 'options' in declaration ? declaration.options : [];
}
