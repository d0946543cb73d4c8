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

type Post = [path: string, body?: object];

export type Action<T = unknown> = UseMutationResult<T, Error, Post>;

/** Posts, and then reads everything afresh. A repeat of a post that is under way is dropped. */
export function useAction<T = unknown>(onSuccess?: (result: T) => void): Action<T> {
  const queries = useQueryClient();
  const action: Action<T> = useMutation({
    mutationFn: ([path, body = {}]) => request<T>(path, body),
    onSuccess,
    onSettled: () => void queries.invalidateQueries(),
  });
  // `isPending` would tell only after the next render.
  const isUnderWay = (post: Post): boolean =>
    queries.isMutating({
      predicate: ({ state }) => JSON.stringify(state.variables) === JSON.stringify(post),
    }) > 0;
  return { ...action, mutate: (post, options) => void (isUnderWay(post) || action.mutate(post, options)) };
}
