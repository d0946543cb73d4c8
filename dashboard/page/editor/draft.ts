import { useQueryClient } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { Analysis, FlowFile } from '../../shapes';
import { request, url, useApi } from '../data/api';

const PAUSE_MS = 120;

export interface Draft {
  text: string;
  setText: (text: string) => void;
  isDirty: boolean;
  /** The file has changed under edits that are not saved. */
  conflicts: boolean;
  /** With `overwrite`, also in a conflict. */
  save: (overwrite?: boolean) => Promise<void>;
  discard: () => void;
}

/** The text that is being edited. With no edits it follows the file, and edits outlast a visit to another view. */
export function useDraft(path: string): { draft?: Draft; error: Error | null } {
  const source = url`/flows/file?path=${path}`;
  const { data: disk, error, refetch } = useApi<FlowFile>(source, 1000);
  const queries = useQueryClient();
  const [edited, setEdited] = useState(
    () => JSON.parse(sessionStorage.getItem(source) ?? 'null') as FlowFile | null,
  );
  useEffect(() => {
    sessionStorage.setItem(source, JSON.stringify(edited));
    const hold = (event: Event): void => void (edited && event.preventDefault());
    addEventListener('beforeunload', hold);
    return () => removeEventListener('beforeunload', hold);
  }, [source, edited]);
  if (!disk) return { error };

  const { text, version } = edited ?? disk;
  const draft: Draft = {
    text,
    setText: (next) => setEdited(next === disk.text ? null : { text: next, version }),
    isDirty: text !== disk.text,
    conflicts: version !== disk.version && text !== disk.text,
    async save(overwrite) {
      const body = { path, text, version: overwrite ? disk.version : version };
      const saved = await request<FlowFile>('/flows/file', body).catch((failure: Error) => {
        void refetch();
        throw failure;
      });
      await queries.cancelQueries({ queryKey: [source] });
      queries.setQueryData([source], saved);
      setEdited((now) => (now && now.text !== text ? { ...now, version: saved.version } : null));
    },
    discard: () => setEdited(null),
  };
  return { draft, error };
}

/** What the compiler made of `text`, or of one just before it. While there is an error, the last drawing stays. */
export type Checked = Analysis & { text: string; isSound: boolean };

export function useAnalysis(path: string, text: string): Checked | undefined {
  const [checked, setChecked] = useState<Checked>();
  useEffect(() => {
    let isWanted = true;
    const check = async (): Promise<void> => {
      const analysis = await request<Analysis>('/flows/check', { path, text });
      const diagnostics = analysis.diagnostics.filter(({ kind }) => kind !== 'no-steps');
      const isSound = diagnostics.every(({ severity }) => severity !== 'error');
      if (isWanted)
        setChecked((before) => ({
          ...analysis,
          diagnostics,
          text,
          isSound,
          drawing: isSound ? analysis.drawing : before?.drawing,
        }));
    };
    // The page says elsewhere that the server is gone.
    const timer = setTimeout(() => void check().catch(() => undefined), PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, text]);
  return checked;
}
