import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useCallback, useState } from 'react';
import type { Question } from '../../../index';
import { request, url } from '../data/api';
import { Problem } from '../parts/basics';
import { Diff } from '../parts/text';
import { questionKey } from './question';

const REFRESH_MS = { open: 2000, closed: 10_000 };

/** Files change while a question waits, so this keeps looking. That takes git a while, so only in view. */
export function Changes({ run, question }: { run: string; question: Question }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [isInView, setInView] = useState(false);
  const { data, error, refetch } = useQuery({
    queryKey: ['diff', questionKey(run, question)],
    queryFn: () => request<{ diff: string }>(url`/runs/${run}/questions/${question.id}/diff`),
    enabled: isInView,
    refetchInterval: isOpen ? REFRESH_MS.open : REFRESH_MS.closed,
    gcTime: 0,
  });
  const watch = useCallback((element: HTMLElement | null) => {
    const observer = new IntersectionObserver((seen) => setInView(seen.at(-1)?.isIntersecting === true));
    if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <details
      ref={watch}
      onToggle={({ currentTarget: { open } }) => {
        setOpen(open);
        if (open) void refetch();
      }}
    >
      <summary>The diff{error ? ' cannot be read' : summaryOf(data?.diff)}</summary>
      {isOpen &&
        (error ? <Problem error={error} /> : data?.diff && <Diff className="inset" text={data.diff} />)}
    </details>
  );
}

function summaryOf(diff: string | undefined): string {
  if (diff === undefined) return ' is being read…';
  const counts = /^ ?(\d+ files? changed.*)/m.exec(diff)?.[1];
  return diff === '' ? ' is empty' : counts ? `: ${counts}` : '';
}
