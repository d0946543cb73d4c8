import {
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryResult,
} from '@tanstack/react-query';

export const TOKEN = new URLSearchParams(location.search).get('token') ?? '';

/** A path whose values stay values. */
export function url(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/** With a `body`, it is a POST. */
export async function request<T>(path: string, body?: object): Promise<T> {
  const response = await fetch(`/api${path}`, {
    headers: { authorization: `Bearer ${TOKEN}` },
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  }).catch(() => {
    throw new Error('The dashboard does not answer. Is `tenuto ui` still running?');
  });
  const data: unknown = await response.json();
  if (!response.ok) throw new Error((data as { error: Error }).error.message);
  return data as T;
}

export function useApi<T>(path: string, everyMs?: number): UseQueryResult<T> {
  return useQuery({ queryKey: [path], queryFn: () => request<T>(path), refetchInterval: everyMs });
}

export type Action<T = unknown> = UseMutationResult<T, Error, [path: string, body?: object]>;

/** Posts, and then reads everything afresh. */
export function useAction<T = unknown>(onSuccess?: (result: T) => void): Action<T> {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: ([path, body = {}]) => request<T>(path, body),
    onSuccess,
    onSettled: () => void queries.invalidateQueries(),
  });
}
