import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Search } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import type { Item } from '../../../features/search/graph/view/shapes';
import { request, url } from '../data/api';
import { isTyping } from '../data/browser';
import { ItemText } from './items';

export function Finder({ run = '', pick }: { run?: string; pick: (id: string) => void }): ReactNode {
  const [text, setText] = useState('');
  const [active, setActive] = useState(0);
  const input = useRef<HTMLInputElement>(null);
  const path = url`/code/find?text=${text}&run=${run}`;
  const {
    data: items,
    error,
    isPlaceholderData,
  } = useQuery({
    queryKey: [path],
    queryFn: () => request<Item[]>(path),
    enabled: text.trim() !== '',
    placeholderData: keepPreviousData,
  });
  useEffect(() => {
    const onSlash = (event: globalThis.KeyboardEvent): void => {
      if (event.key !== '/' || isTyping(event)) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener('keydown', onSlash);
    return () => removeEventListener('keydown', onSlash);
  }, []);

  const take = (item?: Item): void => {
    if (!item) return;
    setText('');
    input.current?.blur();
    pick(item.id);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && items?.length) {
      event.preventDefault();
      setActive((active + step + items.length) % items.length);
    } else if (event.key === 'Enter' && !isPlaceholderData) take(items?.[active]);
    else if (event.key === 'Escape') setText('');
  };
  const isOpen = text.trim() !== '' && Boolean(items ?? error);
  return (
    <div className="code-finder">
      <Search size={15} aria-hidden />
      <input
        ref={input}
        role="combobox"
        aria-label="Find a file or symbol"
        aria-expanded={isOpen}
        aria-controls="code-found"
        aria-activedescendant={isOpen ? `code-found-${active}` : undefined}
        placeholder="Find a file or symbol"
        spellCheck={false}
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
      />
      <kbd className="keys">/</kbd>
      {isOpen && (
        <div id="code-found" role="listbox" onMouseDown={(event) => event.preventDefault()}>
          {items?.map((item, index) => (
            <div
              key={`${index} ${item.id}`}
              id={`code-found-${index}`}
              className="code-item"
              role="option"
              aria-selected={index === active}
              onClick={() => take(item)}
            >
              <ItemText item={item} />
            </div>
          ))}
          {!items?.length && (
            <p className="muted">{error?.message ?? 'No file or symbol has that in its name.'}</p>
          )}
        </div>
      )}
    </div>
  );
}
