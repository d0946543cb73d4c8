import type { ReactNode } from 'react';
import type { Gestures } from './gestures';
import type { Conflict, Keep } from './merge';

export function DoubtBanner({ doubt, settle }: Gestures): ReactNode {
  if (!doubt) return null;
  return (
    <div className="banner doubt" role="alert">
      <div className="grow">
        <b>{doubt.isMade ? 'This changes' : 'Not done, as it would change'} what another step refers to.</b>
        <p>
          {doubt.problem
            .split('`')
            .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
        </p>
      </div>
      <button onClick={() => settle(true)}>{doubt.isMade ? 'Undo it' : 'Do it anyway'}</button>
      <button onClick={() => settle(false)}>{doubt.isMade ? 'Keep it' : 'Cancel'}</button>
    </div>
  );
}

export function ClashBanner({
  conflicts,
  resolve,
}: {
  conflicts: Conflict[];
  resolve: (keep: Keep) => void;
}): ReactNode {
  const linesOf = (lines: string[]): ReactNode => (
    <pre>{lines.length > 0 ? lines.join('\n') : <i>Removed</i>}</pre>
  );
  return (
    <div className="banner" role="alert">
      <b className="grow">The file has changed on disk, in lines that you changed too.</b>
      <button onClick={() => resolve('both')}>Keep both</button>
      <button onClick={() => resolve('mine')}>Keep mine</button>
      <button onClick={() => resolve('theirs')}>Keep the file's</button>
      <div className="clash">
        <span className="muted">Mine</span>
        <span className="muted">On disk</span>
        {conflicts.map(({ mine, theirs }, index) => (
          <div key={index}>
            {linesOf(mine)}
            {linesOf(theirs)}
          </div>
        ))}
      </div>
    </div>
  );
}
