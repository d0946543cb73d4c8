import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { Question } from '../../../index';
import { request, url } from '../data/api';

const RETRY_MS = 1000;

/** A later run with the same id numbers its questions from 1 again. */
export function questionKey(run: string, { id, askedAt }: Question): string {
  return `${run} ${id} ${askedAt}`;
}

/** A listing cuts long texts short. This asks for all of them until it has them, as after the engine was down. */
export function useWholeQuestion(run: string, brief: Question): UseQueryResult<Question> {
  return useQuery({
    queryKey: ['question', questionKey(run, brief)],
    queryFn: () => request<Question>(url`/runs/${run}/questions/${brief.id}?askedAt=${brief.askedAt}`),
    staleTime: 'static',
    retry: true,
    retryDelay: RETRY_MS,
  });
}
