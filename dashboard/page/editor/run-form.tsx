import type { ReactNode } from 'react';
import type { Analysis } from '../../shapes';
import { Field, submitted } from '../parts/basics';

interface Props {
  params: Analysis['params'];
  start: (params: Record<string, string>) => void;
  close: () => void;
}

export function RunForm({ params, start, close }: Props): ReactNode {
  const given = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(values).filter(
        ([name, value]) => value || !params.find((param) => param.name === name)?.secret,
      ),
    );
  return (
    <dialog ref={(dialog) => void (dialog && !dialog.open && dialog.showModal())} onClose={close}>
      <form className="stack" onSubmit={submitted((values) => start(given(values)))}>
        <h2>Run with</h2>
        {params.map(({ name, description, default: usual, secret }) => (
          <Field key={name} label={description ? `${name}: ${description}` : name}>
            <input
              name={name}
              type={secret ? 'password' : 'text'}
              defaultValue={secret ? '' : usual}
              required={usual === undefined}
              autoComplete="off"
            />
          </Field>
        ))}
        <div className="row end">
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button className="primary">Start</button>
        </div>
      </form>
    </dialog>
  );
}
