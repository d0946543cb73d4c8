import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { Annotation } from '@codemirror/state';
import { drawSelection, EditorView, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import { type Diagnostic, fullMessage } from '../../../dsl/diagnostics/diagnostic';

const FROM_OUTSIDE = Annotation.define<boolean>();

const TOKENS: [RegExp, string][] = [
  [/#.*/, 'comment'],
  [/^---\s*$|->|~>|=>|\|\||:=/, 'operator'],
  [/\((if|else)\b|@[\p{L}\d_-]+|(each|race|best|route|worktree|serial|defer)(?=\()/u, 'keyword'],
  [/\{\{?[\p{L}\d_.[\]-]+\}\}?/u, 'atom'],
];

/** Only colours. What the text means is the compiler's to say. */
const FLOW = StreamLanguage.define<{ quote?: string }>({
  startState: () => ({}),
  token(stream, state) {
    if (state.quote) {
      if (stream.match(/\{\{?[\p{L}\d_.[\]-]+\}\}?/u)) return 'atom';
      if (stream.match(state.quote)) state.quote = undefined;
      else if (stream.next() === '\\' && state.quote === '"') stream.next();
      return 'string';
    }
    state.quote = ['"""', '"'].find((quote) => stream.match(quote));
    if (state.quote) return 'string';
    const found = TOKENS.find(([pattern]) => stream.match(pattern));
    if (!found && !stream.match(/[\p{L}\d_]+/u)) stream.next();
    return found?.[1] ?? null;
  },
});

interface Props {
  text: string;
  onChange: (text: string) => void;
  /** Absent while they are of an older text. */
  diagnostics?: Diagnostic[];
  /** An offset to bring into view. */
  reveal?: number;
  onCursor: (offset: number) => void;
}

export function Code({ text, onChange, diagnostics, reveal, onCursor }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);
  const moved = useEffectEvent(onCursor);
  const firstText = useEffectEvent(() => text);
  useEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, state, transactions }) => {
      if (transactions.some((one) => one.annotation(FROM_OUTSIDE))) return;
      if (docChanged) changed(state.doc.toString());
      if (transactions.some((one) => one.isUserEvent('select'))) moved(state.selection.main.head);
    });
    const looks = [
      lineNumbers(),
      lintGutter(),
      drawSelection(),
      bracketMatching(),
      FLOW,
      syntaxHighlighting(classHighlighter),
    ];
    const extensions = [
      looks,
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ 'aria-label': 'Flow text' }),
      listener,
    ];
    const view = (editor.current = new EditorView({
      doc: firstText(),
      parent: parent.current ?? undefined,
      extensions,
    }));
    return () => view.destroy();
  }, []);

  useEffect(() => {
    const old = editor.current?.state.doc.toString() ?? text;
    if (old !== text)
      editor.current?.dispatch({ changes: difference(old, text), annotations: FROM_OUTSIDE.of(true) });
  }, [text]);

  useEffect(() => {
    const view = editor.current;
    if (!view || !diagnostics) return;
    const { doc } = view.state;
    const marks = diagnostics.map((one) => {
      const line = doc.line(Math.min(one.line, doc.lines));
      const from = Math.min(line.from + one.column - 1, line.to);
      return {
        from,
        to: Math.min(from + (one.excerpt?.marked.length ?? 1), line.to),
        severity: one.severity,
        message: fullMessage(one),
      };
    });
    view.dispatch(setDiagnostics(view.state, marks));
  }, [diagnostics]);

  useEffect(() => {
    const view = editor.current;
    if (view && reveal !== undefined && !view.hasFocus)
      view.dispatch({ effects: EditorView.scrollIntoView(Math.min(reveal, view.state.doc.length)) });
  }, [reveal]);
  return <div className="code" ref={parent} />;
}

/** Replacing only what differs keeps the cursor and the scroll position. */
function difference(old: string, text: string): { from: number; to: number; insert: string } {
  let from = 0;
  while (from < old.length && old[from] === text[from]) from++;
  let kept = 0;
  while (kept < Math.min(old.length, text.length) - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}
