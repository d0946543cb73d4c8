import { useEffect, useState } from 'react';
import type { StepRecord } from '../../../index';
import type { FeedError, FeedMessage, RunUpdate } from '../../shapes';
import { TOKEN, url } from './api';

const RECONNECT_MS = 1000;

export interface Feed<State> {
  state?: State;
  error?: FeedError & { disconnected?: boolean };
}

/** Folds a feed's updates into one state, and connects again whenever it is cut off. `fold` must not change. */
export function useFeed<Update, State>(
  path: string,
  fold: (state: State | undefined, update: Update) => State,
): Feed<State> {
  const [feed, setFeed] = useState<Feed<State> & { path: string }>({ path });
  useEffect(() => {
    let socket: WebSocket;
    let retry: number;
    let state: State | undefined;
    const connect = (): void => {
      socket = new WebSocket(
        `ws://${location.host}/api/live${path}${path.includes('?') ? '&' : '?'}token=${TOKEN}`,
      );
      socket.onmessage = ({ data }: MessageEvent<string>) => {
        const { news: update, trouble: error } = JSON.parse(data) as FeedMessage<Update>;
        if (update) state = fold(state, update);
        setFeed({ path, state, error });
      };
      socket.onclose = () => {
        setFeed({ path, state, error: { message: 'The dashboard does not answer.', disconnected: true } });
        retry = window.setTimeout(connect, RECONNECT_MS);
      };
    };
    connect();
    return () => {
      clearTimeout(retry);
      socket.onclose = socket.onmessage = null;
      socket.close();
    };
  }, [path, fold]);
  return feed.path === path ? feed : {};
}

export interface LiveRun extends NonNullable<RunUpdate['opening']> {
  run: RunUpdate['run'];
  steps: StepRecord[];
}

export function useRun(id: string): Feed<LiveRun> {
  return useFeed(url`/runs/${id}`, applyRunUpdate);
}

function applyRunUpdate(before: LiveRun | undefined, { opening, run, steps }: RunUpdate): LiveRun {
  if (opening || !before) return { temporalUrl: null, ...opening, run, steps };
  return {
    ...before,
    run,
    steps: [...new Map([...before.steps, ...steps].map((step) => [step.id, step])).values()],
  };
}
