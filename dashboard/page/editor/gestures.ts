import { useState } from 'react';
import type { Edit, Edited, Refused } from '../../../dsl/edit';
import { rewrite } from '../../../dsl/edit/rewrite';
import { spliced } from '../../../dsl/edit/splices';
import { request } from '../data/api';
import type { Checked } from './analysis';
import type { Draft } from './draft';
import type { Selection } from './selection';

/** A change to what other steps refer to, which the person is asked about. It lapses when `text` changes. */
export interface Doubt {
  text: string;
  problem: string;
  /** A gesture waits for a yes. Typing is in the text already, so the `other` text is the one without it. */
  isMade: boolean;
  other: Edited;
}

export interface Gestures {
  edit: (wanted: Edit) => Promise<void>;
  /** Asks whether the step panel's new name or capture has changed what other steps refer to. */
  checkRenaming: () => Promise<void>;
  doubt?: Doubt;
  settle: (takesOther: boolean) => void;
}

export function useGestures(
  path: string,
  draft: Draft,
  checked: Checked | undefined,
  { form, select }: Selection,
): Gestures {
  const [doubt, setDoubt] = useState<Doubt>();
  const ask = (text: string, edit: Edit): Promise<Edited | Refused> =>
    request('/flows/edit', { path, text, edit });
  const apply = ({ text, at }: Edited): void => {
    draft.setText(text);
    select(at === undefined ? undefined : { text, offset: at });
  };
  return {
    async edit(wanted) {
      setDoubt(undefined);
      if (!checked?.isSound) throw new Error('Fix the error in the text first.');
      const { text } = checked;
      const result = await ask(text, wanted);
      if (draft.read().text !== text) throw new Error('The graph was behind the text. Try again.');
      if ('text' in result) apply(result);
      else if (result.anyway)
        setDoubt({ text, problem: result.problem, isMade: false, other: result.anyway });
      else throw new Error(result.problem);
    },
    async checkRenaming() {
      if (!form) return;
      const { text } = draft.read();
      const { first, fields } = form;
      const { name, capture } = first.written.fields;
      if (fields.name === name && fields.capture === capture) return;
      const result = await ask(first.text, { kind: 'change', node: first.node, fields });
      if (!('anyway' in result) || result.anyway?.text !== text) return;
      const undone = spliced(first.text, rewrite(first.text, first.written, { ...fields, name, capture }));
      setDoubt({
        text,
        problem: result.problem,
        isMade: true,
        other: { text: undone.text, at: first.written.start },
      });
    },
    doubt: doubt?.text === draft.read().text ? doubt : undefined,
    settle(takesOther) {
      if (doubt && takesOther) apply(doubt.other);
      setDoubt(undefined);
    },
  };
}
