import { useEffect, useState } from 'react';
import type { Analysis } from '../../shapes';
import { request } from '../data/api';

const PAUSE_MS = 120;
const RETRY_MS = 1000;

/** What the compiler made of `text`. */
export interface Checked extends Pick<Analysis, 'diagnostics' | 'params'> {
  text: string;
  isSound: boolean;
  /** The latest text that had no error, which stays on the graph. */
  drawn?: Drawn;
}

export type Drawn = Pick<Analysis, 'drawing' | 'written'> & { text: string };

/** It is of the text as it was a moment ago, until the typing pauses. */
export function useAnalysis(path: string, text: string): Checked | undefined {
  const [checked, setChecked] = useState<Checked>();
  useEffect(() => {
    let isWanted = true;
    let timer: ReturnType<typeof setTimeout>;
    const check = async (): Promise<void> => {
      const { drawing, written, params, ...found } = await request<Analysis>('/flows/check', { path, text });
      const diagnostics = found.diagnostics.filter(({ kind }) => kind !== 'no-steps');
      const isSound = diagnostics.every(({ severity }) => severity !== 'error');
      if (isWanted)
        setChecked((before) => ({
          diagnostics,
          params,
          text,
          isSound,
          drawn: isSound ? { drawing, written, text } : before?.drawn,
        }));
    };
    // The page says elsewhere that the server is gone.
    const checkIn = (ms: number): void => {
      if (isWanted) timer = setTimeout(() => void check().catch(() => checkIn(RETRY_MS)), ms);
    };
    checkIn(PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, text]);
  return checked;
}
