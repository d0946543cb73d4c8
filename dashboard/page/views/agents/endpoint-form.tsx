import { type ReactNode, useRef } from 'react';
import type { AddedEndpoint, StoredEndpoint } from '../../../../project/agents/endpoints';
import { looksLikeKey } from '../../../../project/settings/keys';
import { url, useAction } from '../../data/api';
import { Field, Problem, submitted } from '../../parts/basics';

interface Props {
  /** Without it, the form adds one. */
  endpoint?: StoredEndpoint;
  onSaved: (saved: AddedEndpoint) => void;
  close: () => void;
}

export function EndpointForm({ endpoint, onSaved, close }: Props): ReactNode {
  const saving = useAction<AddedEndpoint>((saved) => {
    onSaved(saved);
    close();
  });
  const variable = useRef<HTMLInputElement>(null);
  // A refused key should not stay on the screen.
  const clearKey = (): void => {
    if (variable.current && looksLikeKey(variable.current.value)) variable.current.value = '';
  };
  const save = submitted((values) => {
    const given = (field: string): string | undefined => values[field]?.trim() || undefined;
    const [input, output] = ['input', 'output'].map((field) => given(field) && Number(given(field)));
    const entry = {
      url: given('url'),
      keyVariable: given('keyVariable'),
      model: given('model'),
      api: given('api'),
      price: (input ?? output) === undefined ? undefined : { ...endpoint?.price, input, output },
      schemaWithTools: endpoint?.schemaWithTools,
    };
    saving.mutate(
      endpoint
        ? [url`/agents/endpoints/${endpoint.name}`, entry]
        : ['/agents', { name: given('name'), ...entry }],
      { onError: clearKey },
    );
  });
  return (
    <dialog ref={(dialog) => void (dialog && !dialog.open && dialog.showModal())} onClose={close}>
      {/* Else the browser would remember a key that was pasted by mistake. */}
      <form className="stack" autoComplete="off" spellCheck={false} onSubmit={save}>
        <h2>{endpoint ? `Edit ${endpoint.name}` : 'Add an endpoint'}</h2>
        <p className="muted">
          {endpoint ? (
            <>
              It is kept in <code>{endpoint.file}</code>.
            </>
          ) : (
            "Any service that speaks one of OpenAI's protocols. Its name then works as a step."
          )}
        </p>
        {!endpoint && (
          <Field label="Name">
            <input name="name" required placeholder="local" />
          </Field>
        )}
        <Field label="URL">
          <input
            name="url"
            type="url"
            required
            placeholder="http://localhost:11434/v1"
            defaultValue={endpoint?.url}
          />
        </Field>
        <Field label="The variable that holds its key, such as in .env">
          <input
            ref={variable}
            name="keyVariable"
            placeholder="MY_API_KEY"
            defaultValue={endpoint?.keyVariable}
          />
        </Field>
        <div className="fields">
          <Field label="Model">
            <input name="model" defaultValue={endpoint?.model} />
          </Field>
          <Field label="Protocol">
            <select name="api" defaultValue={endpoint?.api}>
              <option value="">Automatic</option>
              <option value="chat">Chat completions</option>
              <option value="responses">Responses API</option>
            </select>
          </Field>
          {(['input', 'output'] as const).map((side) => (
            <Field key={side} label={`$ per 1M ${side} tokens`}>
              <input name={side} type="number" min={0} step="any" defaultValue={endpoint?.price?.[side]} />
            </Field>
          ))}
        </div>
        <Problem error={saving.error} />
        <div className="row end">
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button className="primary" disabled={saving.isPending}>
            Save
          </button>
        </div>
      </form>
    </dialog>
  );
}
