import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { FlowEdit } from '../../shapes';
import { request, url } from '../data/api';
import { Plain } from '../parts/text';

interface Choices {
  from?: string;
  skip?: boolean;
  /** Whether to use the flow's file as it is now. Absent until the person has been asked. */
  edited?: boolean;
}

export interface Resume {
  start: (choices: Choices) => void;
  isPending: boolean;
  error: Error | null;
  /** The question that comes first, if the flow's file has changed. */
  offer: ReactNode;
}

export function useResume(run: string): Resume {
  const {
    mutate,
    data: edit,
    variables: choices,
    reset,
    isPending,
    error,
  } = useMutation({
    async mutationFn(given: Choices): Promise<FlowEdit | null> {
      const found =
        given.edited === undefined ? await request<FlowEdit | null>(url`/runs/${run}/edit`) : null;
      if (!found) await request(url`/runs/${run}/resume`, given);
      return found;
    },
  });
  const offer = edit && (
    <Offer edit={edit} choose={(edited) => mutate({ ...choices, edited })} close={reset} />
  );
  return { start: mutate, isPending, error, offer };
}

interface OfferProps {
  edit: FlowEdit;
  choose: (edited: boolean) => void;
  close: () => void;
}

function Offer({ edit: { file, problem }, choose, close }: OfferProps): ReactNode {
  return (
    <dialog ref={showModal} onClose={close} aria-label="The flow has changed">
      <div className="stack">
        <h2>{file} has changed</h2>
        <p className="muted">
          {problem
            ? 'It cannot run as it is now.'
            : 'With the edited flow, the run keeps the finished steps that are still the same.'}
        </p>
        <Plain className="problem" text={problem ?? ''} />
        <div className="row wrap end">
          <button className="quiet" onClick={close}>
            Not now
          </button>
          <button onClick={() => choose(false)}>Keep the old flow</button>
          {!problem && (
            <button className="primary" onClick={() => choose(true)}>
              Use the edited flow
            </button>
          )}
        </div>
      </div>
    </dialog>
  );
}

function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}
