import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';

// What agents and commands wrote is shown, and never obeyed: no markup, no script and no image.

/** Markdown can take long to parse, so more than this is shown plainly. */
const MOST_MARKDOWN = 30_000;
// eslint-disable-next-line no-control-regex
const COLOUR_CODES = /\x1b\[[\d;?]*[a-zA-Z]/g;

const COMPONENTS: Components = {
  img: ({ alt, src }) => <span className="muted">[image: {alt || src}]</span>,
  a: ({ href, children }) => (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
  code: ({ className, children }) => (
    <code>{className === 'language-diff' ? diffLines(children as string) : children}</code>
  ),
};

export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  if (isDiff(text) && !text.includes('```')) return <Diff text={text} />;
  if (text.length > MOST_MARKDOWN || /^\s*[[{]\s*["{]/.test(text)) return <Plain text={text} />;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {text.replace(COLOUR_CODES, '')}
      </ReactMarkdown>
    </div>
  );
});

export function Plain({ text, className }: { text: string; className?: string }): ReactNode {
  return text && <pre className={className}>{text.replace(COLOUR_CODES, '').trimEnd()}</pre>;
}

/** Every character as it is, and a diff in its colours. */
export function Verbatim({ text }: { text: string }): ReactNode {
  return isDiff(text) ? <Diff text={text} /> : <Plain text={text} />;
}

export function Diff({ text, className }: { text: string; className?: string }): ReactNode {
  return <pre className={className}>{diffLines(text.replace(COLOUR_CODES, ''))}</pre>;
}

function isDiff(text: string): boolean {
  return /^(diff --git|@@ -\d)/m.test(text);
}

function diffLines(text = ''): ReactNode {
  const kindOf = (line: string): string | undefined =>
    /^(diff |index |--- |\+\+\+ |@@)/.test(line) ? 'muted' : { '+': 'added', '-': 'removed' }[line.charAt(0)];
  return text
    .trimEnd()
    .split('\n')
    .map((line, index) => (
      <span key={index} className={`line ${kindOf(line) ?? ''}`}>
        {line || ' '}
      </span>
    ));
}
