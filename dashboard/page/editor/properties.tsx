import { Trash2 } from 'lucide-react';
import type { InputHTMLAttributes, ReactNode } from 'react';
import type { Fields } from '../../../dsl/edit';
import { Field } from '../parts/basics';

const MODELS = ['opus', 'sonnet', 'haiku'];

interface Props {
  fields: Fields;
  isLive: boolean;
  type: (fields: Fields) => void;
  /** The person has left a field that other steps may refer to. */
  renamed: () => void;
  remove: () => void;
}

/** It keeps nothing: each keystroke goes into the flow's text. */
export function Properties({ fields, isLive, type, renamed, remove }: Props): ReactNode {
  const { name, model, options, prompt, capture, conditions = [] } = fields;
  const bound = (
    field: Exclude<keyof Fields, 'conditions'>,
  ): InputHTMLAttributes<HTMLInputElement | HTMLTextAreaElement> => ({
    value: fields[field],
    readOnly: !isLive,
    onChange: ({ target }) => type({ [field]: target.value }),
  });
  return (
    <div className="stack properties" role="form" aria-label="Properties" spellCheck={false}>
      <div className="fields">
        {name !== undefined && (
          <Field label="Step">
            <input {...bound('name')} onBlur={renamed} />
          </Field>
        )}
        {model !== undefined && (
          <Field label="Model">
            <input {...bound('model')} list="models" placeholder="The usual one" />
          </Field>
        )}
        {options !== undefined && (
          <Field label="Options">
            <input {...bound('options')} placeholder={name === undefined ? '' : 'timeout=10m'} />
          </Field>
        )}
        {capture !== undefined && (
          <Field label="Keep its output as">
            <input {...bound('capture')} onBlur={renamed} />
          </Field>
        )}
        {conditions.map((condition, index) => (
          <Field key={index} label={`Condition ${index + 1}`}>
            <input
              value={condition}
              readOnly={!isLive}
              onChange={({ target }) => type({ conditions: conditions.with(index, target.value) })}
            />
          </Field>
        ))}
      </div>
      {prompt !== undefined && (
        <Field label="Prompt or command">
          <textarea {...bound('prompt')} />
        </Field>
      )}
      <div className="row end">
        <button className="quiet danger" title="Remove it (Delete)" onClick={remove}>
          <Trash2 size={14} /> Remove
        </button>
      </div>
      <datalist id="models">
        {MODELS.map((one) => (
          <option key={one} value={one} />
        ))}
      </datalist>
    </div>
  );
}
