import { readOptions } from '../analysis/options';
import { duration, environmentNames, template, wholeNumber, yesOrNo } from '../analysis/readers';
import { optionalText } from '../analysis/symbol-table';
import { resolvePieces } from '../analysis/templates';
import type { CommandStep, Reference, Template } from '../compiled-flow';
import { ALL_VARIABLES, envNamesIn } from '../env-names';
import { traced } from '../shell/findings';
import { toScript } from '../shell/script';
import { showReference } from '../show';
import type { Entry } from '../source/entries';
import { asTyped, type Piece } from '../syntax/text';
import { refuseForm, refusePrompt, type StepSite } from './step-site';

const OPTIONS = {
  timeout: duration,
  retry: wholeNumber(0),
  stdin: template,
  cwd: template,
  env: environmentNames,
  sandbox: yesOrNo,
};

const UNCOMMITTED = 'The working tree has uncommitted changes.';

export function bash(step: StepSite): CommandStep {
  const { prompt, segments } = step.item.token;
  if (!prompt || segments.length > 1 || asTyped(prompt).trim() === '')
    refuseForm(step, `${segments[0].text}:"command"`);
  return command(step, prompt?.pieces ?? []);
}

export function tool(step: StepSite, entry: Entry): CommandStep {
  refusePrompt(step);
  return command(step, step.flow.symbols.required(entry, 'command').pieces, entry);
}

/** Git can tell, so no model is asked. A definition of the same name may give the error's words. */
export function cleanTreeGuard(step: StepSite, entry: Entry | undefined): CommandStep {
  refusePrompt(step);
  const error = entry && optionalText(entry, 'error');
  const message = (error ? asTyped(error) : UNCOMMITTED).replaceAll("'", String.raw`'\''`);
  const script = [
    'changes=$(git status --porcelain) || exit',
    String.raw`[ -z "$changes" ] || { printf '%s\n' '${message}' "$changes" >&2; exit 1; }`,
  ].join('\n');
  // It runs only git, and its error should not speak of variables.
  return { ...command(step, ['git status --porcelain'], entry), script, env: undefined };
}

function command(step: StepSite, pieces: Piece[], copiedFrom?: Entry): CommandStep {
  const { reporter, symbols, host } = step.flow;
  if (copiedFrom) symbols.countUse(copiedFrom, step.item.span);
  const { timeout, retry, stdin, cwd, env = [], sandbox } = readOptions(step, step, OPTIONS);
  const parts = resolvePieces(pieces, step, 'nothing');
  const uses = parts.filter((part) => typeof part !== 'string');
  const spliced = splicedInto(stdin);
  const texts = parts.map((part) => (typeof part === 'string' ? part : null));
  const { script, refusals, inPrograms } = host.remember(
    `script ${spliced.length} ${JSON.stringify(texts)}`,
    () => toScript(texts, traced(spliced.map((_, index) => uses.length + index))),
  );
  const inInput = spliced.map((reference) => ({ span: step.item.span, reference }));
  for (const [index, { span, reference }] of [...uses, ...inInput].entries()) {
    const [place, program] = [refusals.get(index), inPrograms.get(index)];
    if (place) reporter.report(span, 'value-as-code', { value: showReference(reference), place });
    else if (program)
      reporter.report(span, 'value-in-program', { value: showReference(reference), ...program });
  }
  return {
    kind: 'command',
    ...step.base,
    command: parts.map((part) => (typeof part === 'string' ? part : part.reference)),
    script,
    values: uses.map(({ reference }) => reference),
    stdin,
    cwd,
    env: envOf(step, env, [...parts, ' ', ...(stdin ?? [])]),
    timeoutMs: timeout,
    retries: retry,
    sandbox: sandbox || undefined,
  };
}

/** The values that stand inside other text. One that is the whole input of an interpreter is meant to be run. */
function splicedInto(stdin: Template = []): Reference[] {
  const hasText = stdin.some((part) => typeof part === 'string' && part.trim() !== '');
  return hasText ? stdin.filter((part) => typeof part !== 'string') : [];
}

/** A flow's `env` holds for the flows that it calls. Only the flow's own text names a variable: a value never does. */
function envOf({ flow, item }: StepSite, own: string[], parts: unknown[]): string[] | undefined {
  const listed = [...flow.callChain.flatMap(({ frontMatter }) => frontMatter.env ?? []), ...own];
  if (listed.some((name) => name.toLowerCase() === ALL_VARIABLES)) return undefined;
  // Each step holds its own copy of the list.
  flow.expansion.count(item.span, { characters: listed.join().length });
  const text = parts.map((part) => (typeof part === 'string' ? part : ' ')).join('');
  return [...new Set([...listed, ...flow.host.remember(`env ${text}`, () => envNamesIn(text))])];
}
