import { NO_AGENT } from '../analysis/inference';
import type { Argument, Call, Flow } from '../compiled-flow';
import type { Document } from '../source/document';
import { deeper, sizeOf } from '../syntax/size';
import { argumentsOf, refuseForm, refusePrompt, type StepSite } from './step-site';

export function call(step: StepSite): Call {
  const values = argumentsOf(step);
  const name = step.item.name.slice('@call:'.length);
  const document = find(name, step);
  const flow = document ? inline(document, step) : placeholderFor(name, step);
  if (document) checkArguments(name, flow, values, step);
  return { kind: 'call', ...step.base, arguments: values, flow };
}

function find(name: string, step: StepSite): Document | undefined {
  const { host, document, reporter } = step.flow;
  if (name === '') return void refuseForm(step, '@call:other-flow(PARAM="…")');
  refusePrompt(step);
  const found = host.flow(name, document);
  if ('problem' in found)
    return void reporter.report(step.item.span, 'cannot-call', { name, reason: found.problem });
  return found;
}

function inline(called: Document, { flow, item: { span, depth } }: StepSite): Flow {
  const { callChain, reporter, expansion } = flow;
  const again = callChain.findIndex(({ source }) => source.file === called.source.file);
  if (again >= 0)
    reporter.giveUp(span, 'cycle', { names: [...callChain.slice(again), called].map(({ name }) => name) });
  const definitions = called.declarations.length + called.entries.length + called.frontMatter.params.length;
  expansion.count(span, {
    steps: sizeOf(called.tokens).steps + definitions,
    characters: called.span.end - called.span.start,
  });
  return flow.compileCalled(called, deeper(depth, span, reporter));
}

/** Lets the rest of the caller be checked. It never reaches a compiled flow, because an error has been reported. */
function placeholderFor(name: string, { flow, base }: StepSite): Flow {
  flow.previous = NO_AGENT;
  return { name, file: '', params: [], body: { kind: 'sequence', ...base, items: [] } };
}

function checkArguments(
  flow: string,
  { params }: Flow,
  values: Record<string, Argument>,
  step: StepSite,
): void {
  const { reporter, observer } = step.flow;
  observer?.options(
    step.flow,
    step.item,
    Object.fromEntries(params.map(({ name, description }) => [name, { expected: description ?? 'a value' }])),
  );
  const known = new Set(params.map(({ name }) => name));
  const unknown = (step.options ?? []).flatMap(({ name }) => (name && !known.has(name.text) ? name : []));
  for (const { text, span } of unknown)
    reporter.report(span, 'unknown-argument', { name: text, flow, known: [...known] });
  const missing = params.filter((param) => param.default === undefined && !Object.hasOwn(values, param.name));
  if (missing.length > 0 && unknown.length === 0) {
    reporter.report(step.item.span, 'missing-arguments', { flow, names: missing.map(({ name }) => name) });
  }
}
