import type { Condition, Reference } from '../compiled-flow';
import { showReference } from '../show';
import type { Span } from '../source/source';
import { namesIn } from '../syntax/names';
import { asTyped, type Text } from '../syntax/text';
import { type Site, templateOf } from './templates';

/** A condition for a model to decide: its own words, or those of the definition that it names. */
export function questionOf(prose: Text, site: Site): Condition {
  const key = asTyped(prose);
  return definedQuestion(key, prose.span, site) ?? modelCondition(key, prose, site);
}

export function definedQuestion(name: string, use: Span, site: Site): Condition | undefined {
  const { symbols } = site.flow;
  const entry = symbols.entry('condition', name);
  if (!entry) return undefined;
  symbols.countUse(entry, use);
  return modelCondition(name, symbols.required(entry, 'evaluation', 'description'), site);
}

function modelCondition(key: string, text: Text, site: Site): Condition {
  const { variables, params } = site.flow;
  const question = templateOf(text.pieces, site);
  const words = new Set(question.flatMap((part) => (typeof part === 'string' ? namesIn(part) : [])));
  const named = [...words].flatMap((name): Reference | [] => {
    if (variables.lookUp(name, site.item).kind === 'variable') return { variable: name, path: [] };
    return params.has(name) ? { param: name } : [];
  });
  const references = [...question.filter((part) => typeof part !== 'string'), ...named];
  const mentions = new Map(references.map((reference) => [showReference(reference), reference]));
  return { kind: 'model', key, question, mentions: [...mentions.values()] };
}
