import { useEffect, useState } from 'react';
import type { StepRecord } from '../../../index';
import type { FeedMessage, RunNews, Trouble } from '../../shapes';
import { TOKEN, url } from './api';

const RECONNECT_MS = 1000;

export interface Feed<State> {
  state?: State;
  trouble?: Trouble & { disconnected?: boolean };
}

/** Folds a feed's news into one state, and connects again whenever it is cut off. `fold` must not change. */
export function useFeed<News, State>(
  path: string,
  fold: (state: State | undefined, news: News) => State,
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
        const { news, trouble } = JSON.parse(data) as FeedMessage<News>;
        if (news) state = fold(state, news);
        setFeed({ path, state, trouble });
      };
      socket.onclose = () => {
        setFeed({ path, state, trouble: { message: 'The dashboard does not answer.', disconnected: true } });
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

export interface LiveRun extends NonNullable<RunNews['opening']> {
  run: RunNews['run'];
  steps: StepRecord[];
}

export function useRun(id: string): Feed<LiveRun> {
  return useFeed(url`/runs/${id}`, withRunNews);
}

function withRunNews(before: LiveRun | undefined, { opening, run, steps }: RunNews): LiveRun {
  if (opening || !before) return { temporalUrl: null, ...opening, run, steps };
  return {
    ...before,
    run,
    steps: [...new Map([...before.steps, ...steps].map((step) => [step.id, step])).values()],
  };
}
