import { useEffect, useState, useSyncExternalStore } from 'react';

/** The parts of `#/runs/abc`. */
export function useRoute(): string[] {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  return hash.slice(2).split('/').map(decodeURIComponent);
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
