import type { ReactNode } from 'react';
import type { SearchHit } from '../../../features/search';
import { codeAddress } from '../code/address';

export function Preview({ hit, query }: { hit: SearchHit; query: string }): ReactNode {
  const { path, startLine, endLine, text } = hit;
  const words = query.match(/\p{Lu}?[\p{Ll}\p{Lo}\d]{3,}|\p{Lu}{3,}/gu) ?? [];
  const pattern = words.length > 0 ? new RegExp(`(${words.join('|')})`, 'iu') : undefined;
  return (
    <section aria-label="Preview">
      <header className="row wrap">
        <h2 className="grow">
          {path}
          <span className="muted">
            lines {startLine} to {endLine}
          </span>
        </h2>
        <a href={codeAddress({ focus: path, chosen: path })}>Show in the graph</a>
      </header>
      <pre>
        {text.split('\n').map((line, at) => (
          <span key={at} className="line" data-number={startLine + at}>
            {(pattern ? line.split(pattern) : [line]).map((part, index) =>
              index % 2 === 1 ? <mark key={index}>{part}</mark> : part,
            )}
          </span>
        ))}
      </pre>
    </section>
  );
}
