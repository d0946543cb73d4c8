import { useMemo, useState } from 'react';
import type { Fields, Written } from '../../../dsl/edit';
import { rewrite } from '../../../dsl/edit/rewrite';
import { spliced } from '../../../dsl/edit/splices';
import type { Drawn } from './analysis';
import { follow } from './changes';

/** Ids change with every edit, so the selection is a place in a text, and is followed from there. */
export interface Place {
  text: string;
  offset: number;
  /** Tells apart the nodes that start there, such as `a || b` and `a`. */
  node?: string;
}

/** The step panel's fields. They are the person's own, as the text may not compile while they type. */
export interface Form {
  /** The node as it stood before the typing. */
  first: { text: string; node: string; written: Written };
  fields: Fields;
  /** What those fields come to in the text. */
  typed: string;
}

export interface Selection {
  node?: string;
  /** In the text as it now stands. */
  offset?: number;
  /** `isLive` is false for the moment between a change to the step's text and the compiler's answer. */
  form?: Form & { isLive: boolean };
  select: (place: Place | undefined) => void;
  /** Puts fields into the text. */
  type: (fields: Fields) => void;
}

export function useSelection(
  text: string,
  drawn: Drawn | undefined,
  setText: (text: string) => void,
): Selection {
  const [chosen, select] = useState<Place & { form?: Form }>();
  const { node, offset, form, start } = useMemo(() => locate(chosen, text, drawn), [chosen, text, drawn]);
  const type = (changed: Fields): void => {
    if (!form || start === undefined) return;
    const fields = { ...form.fields, ...changed };
    const { text: first, written } = form.first;
    const whole = spliced(first, rewrite(first, written, fields)).text;
    const typed = whole.slice(written.start, whole.length - (first.length - written.end));
    const next = text.slice(0, start) + typed + text.slice(start + form.typed.length);
    select({ text: next, offset: start, form: { ...form, fields, typed } });
    setText(next);
  };
  return { node, offset, form: form && { ...form, isLive: start !== undefined }, select, type };
}

/** `start` is where the form's step is in `text`, if it is still as the form has it. */
function locate(
  chosen: (Place & { form?: Form }) | undefined,
  text: string,
  drawn: Drawn | undefined,
): { node?: string; offset?: number; form?: Form; start?: number } {
  if (!chosen || !drawn) return {};
  const offset = follow(chosen.offset, chosen.text, text);
  const node =
    (chosen.text === drawn.text && chosen.node) ||
    nodeAt(follow(chosen.offset, chosen.text, drawn.text), drawn);
  const written = node ? drawn.written[node] : undefined;
  if (chosen.form && text.startsWith(chosen.form.typed, offset)) {
    const end = offset + chosen.form.typed.length;
    const hasGrown = chosen.text !== text && drawn.text === text && written && written.end > end;
    if (!hasGrown) return { node, offset, form: chosen.form, start: offset };
  }
  if (!node || !written) return { offset };
  const typed = drawn.text.slice(written.start, written.end);
  const start = follow(written.start, drawn.text, text);
  const form = { first: { text: drawn.text, node, written }, fields: written.fields, typed };
  return { node, offset, form, start: text.startsWith(typed, start) ? start : undefined };
}

/** The innermost node that is written there. */
function nodeAt(offset: number, { written }: Drawn): string | undefined {
  const around = Object.entries(written).filter(([, { start, end }]) => start <= offset && offset <= end);
  return around.sort(([, left], [, right]) => left.end - left.start - (right.end - right.start))[0]?.[0];
}
