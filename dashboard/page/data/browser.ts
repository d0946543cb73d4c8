import { useEffect, useLayoutEffect, useState, useSyncExternalStore } from 'react';

const SCROLL_REST_MS = 150;

/** The parts of `#/runs/abc`. */
export function useRoute(): string[] {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  return hash.slice(2).replace(/\?.*/, '').split('/').map(decoded);
}

/** The parameters of `#/runs?status=failed`. */
export function useParameters(): URLSearchParams {
  useRoute();
  return parameters();
}

/** The present address, with these parameters changed. An empty one is left out. */
export function addressWith(changes: Record<string, string | number>): string {
  const all = Object.entries({ ...Object.fromEntries(parameters()), ...changes });
  const query = new URLSearchParams(all.flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
  return [location.hash.replace(/\?.*/, ''), query.toString()].filter(Boolean).join('?');
}

/** Keeps the scroll position in the address. `content` names what is shown, and is missing until that has loaded. */
export function useKeptScroll(content: string | undefined): void {
  useLayoutEffect(() => {
    const main = document.querySelector('main');
    if (!main || content === undefined) return;
    main.scrollTop = Number(parameters().get('top'));
    let timer: number;
    const keep = (): void => history.replaceState(null, '', addressWith({ top: Math.round(main.scrollTop) }));
    // Browsers limit how often the address may change.
    const keepSoon = (): void => {
      clearTimeout(timer);
      timer = window.setTimeout(keep, SCROLL_REST_MS);
    };
    const keepNow = (): void => {
      clearTimeout(timer);
      keep();
    };
    main.addEventListener('scroll', keepSoon);
    addEventListener('click', keepNow, true);
    return () => {
      clearTimeout(timer);
      main.removeEventListener('scroll', keepSoon);
      removeEventListener('click', keepNow, true);
    };
  }, [content]);
}

/**
 * A double-click on a button, or a held Enter, counts once. By its second half the first may be done, and another
 * button, such as the next question's Approve, may have taken its place. Zoom buttons are meant to be repeated.
 */
export function ignoreRepeatedPresses(): void {
  const ignore = (event: Event): void => {
    if (!(event.target instanceof Element) || !event.target.closest('button, input:not([type=checkbox])'))
      return;
    if (event.target.closest('.react-flow__controls')) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener('click', (event) => event.detail > 1 && ignore(event), true);
  addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && ignore(event), true);
}

function parameters(): URLSearchParams {
  return new URLSearchParams(location.hash.replace(/^[^?]*/, ''));
}

/** A mistyped address must not blank the page. */
function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function useNow(isTicking = true): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = isTicking ? setInterval(() => setNow(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return now;
}

export function isTyping({ target }: { target: EventTarget | null }): boolean {
  return target instanceof HTMLElement && target.matches('input, textarea, select, [contenteditable]');
}

export function folderName(path: string): string {
  return path.split('/').at(-1) ?? path;
}
