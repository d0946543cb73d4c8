import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Fields } from '../../../dsl/edit';
import { Field, submitted } from '../parts/basics';

interface Props {
  fields: Fields;
  change: (fields: Fields) => void;
  remove: () => void;
}

export function Properties({
  fields: { name, options, prompt, capture, conditions = [] },
  change,
  remove,
}: Props): ReactNode {
  const apply = submitted(
    ({ name: newName, options: newOptions, prompt: newPrompt, capture: newCapture, ...rest }) =>
      change({
        name: newName,
        options: newOptions,
        prompt: newPrompt,
        capture: newCapture,
        conditions: Object.values(rest),
      }),
  );
  return (
    <form className="stack properties" aria-label="Properties" onSubmit={apply}>
      <div className="fields">
        {name !== undefined && (
          <Field label="Step">
            <input name="name" defaultValue={name} required />
          </Field>
        )}
        {options !== undefined && (
          <Field label="Options">
            <input name="options" defaultValue={options} placeholder="timeout=10m" />
          </Field>
        )}
        {capture !== undefined && (
          <Field label="Keep its output as">
            <input name="capture" defaultValue={capture} />
          </Field>
        )}
        {conditions.map((condition, index) => (
          <Field key={index} label={`Condition ${index + 1}`}>
            <input name={`condition-${index}`} defaultValue={condition} required />
          </Field>
        ))}
      </div>
      {prompt !== undefined && (
        <Field label="Prompt or command">
          <textarea name="prompt" defaultValue={prompt} />
        </Field>
      )}
      <div className="row">
        <button className="primary">Apply</button>
        <button type="button" className="quiet danger" onClick={remove}>
          <Trash2 size={14} /> Remove
        </button>
      </div>
    </form>
  );
}
