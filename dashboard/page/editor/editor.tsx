import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { fullMessage } from '../../../dsl/diagnostics/diagnostic';
import type { Edit } from '../../../dsl/edit';
import type { TestPath } from '../../shapes';
import { request, url, useApi } from '../data/api';
import { Problem } from '../parts/basics';
import { Canvas } from './canvas';
import { Code } from './code';
import { type Checked, type Draft, useAnalysis, useDraft } from './draft';
import { RunForm } from './run-form';

export function Editor({ path }: { path: string }): ReactNode {
  const { draft, error } = useDraft(path);
  return draft ? (
    <OpenEditor path={path} draft={draft} />
  ) : (
    <div className="page">
      <Problem error={error} />
    </div>
  );
}

function OpenEditor({ path, draft }: { path: string; draft: Draft }): ReactNode {
  const { text, isDirty } = draft;
  const checked = useAnalysis(path, text);
  const isCurrent = checked?.text === text && checked.isSound;
  // Ids change with every edit, so the selection is a place in the text.
  const [cursor, setCursor] = useState<number>();
  const selected = nodeAt(cursor, checked);
  const [isAsking, setAsking] = useState(false);
  const [testFile, setTestFile] = useState('');
  const { data: tests = [] } = useApi<TestPath[]>(url`/flows/tests?path=${path}`, 3000);
  const test = isDirty ? undefined : tests.find(({ file }) => file === testFile);
  const work = useMutation({ mutationFn: (job: () => Promise<void>) => job() });

  const edit = (wanted: Edit): void =>
    work.mutate(async () => {
      if (!isCurrent)
        throw new Error(
          checked?.isSound ? 'The graph was behind the text. Try again.' : 'Fix the error in the text first.',
        );
      const edited = await request<{ text: string; at?: number }>('/flows/edit', {
        path,
        text,
        edit: wanted,
      });
      draft.setText(edited.text);
      setCursor(wanted.kind === 'change' ? cursor : edited.at);
    });
  const start = (params: Record<string, string>): void =>
    work.mutate(async () => {
      setAsking(false);
      if (isDirty) await draft.save();
      location.hash = url`#/runs/${(await request<{ id: string }>('/runs', { path, params })).id}`;
    });
  const saveByKey = (event: KeyboardEvent): void => {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    work.mutate(() => draft.save());
  };

  return (
    <div className="workspace" onKeyDown={saveByKey}>
      <header className="row wrap bar">
        <h1>{path}</h1>
        <span className="muted grow">{isDirty && 'Not saved'}</span>
        {tests.length > 0 && (
          <select
            aria-label="Test"
            disabled={isDirty}
            title="Tests run on the saved file"
            onChange={({ target }) => setTestFile(target.value)}
          >
            <option value="">Show a test's path…</option>
            {tests.map(({ file, passed }) => (
              <option key={file} value={file}>{`${passed ? '✓' : '✗'} ${file}`}</option>
            ))}
          </select>
        )}
        <button disabled={!isDirty} onClick={() => work.mutate(() => draft.save())}>
          Save
        </button>
        <button
          className="primary"
          disabled={!isCurrent || !checked.drawing || work.isPending}
          onClick={() => (checked?.params.length ? setAsking(true) : start({}))}
        >
          <Play size={14} /> {isDirty ? 'Save and run' : 'Run'}
        </button>
      </header>
      {draft.conflicts && (
        <div className="banner" role="alert">
          This file has changed on disk since you began to edit it.
          <button onClick={draft.discard}>Load it, and lose my edits</button>
          <button onClick={() => work.mutate(() => draft.save(true))}>Overwrite it</button>
        </div>
      )}
      <Problem error={work.error ?? (test?.message ? { message: test.message } : null)} />
      <Group className="split">
        <Panel defaultSize="42%" minSize={200} className="source">
          <Code
            text={text}
            onChange={draft.setText}
            onCursor={setCursor}
            reveal={cursor}
            diagnostics={checked?.text === text ? diagnosticsOfFile(checked, path) : undefined}
          />
          <ul className="diagnostics" aria-label="Problems">
            {checked?.diagnostics.slice(0, 50).map((one, index) => (
              <li key={index} className={one.severity}>
                <code>
                  {one.file === path ? '' : `${one.file}:`}
                  {one.line}:{one.column}
                </code>{' '}
                {fullMessage(one)}
              </li>
            ))}
          </ul>
        </Panel>
        <Separator />
        <Panel minSize={200}>
          {checked && (
            <Canvas
              checked={checked}
              isCurrent={isCurrent}
              selected={selected}
              select={(node) => setCursor(node ? checked.written[node]?.start : undefined)}
              edit={edit}
              test={test}
            />
          )}
        </Panel>
      </Group>
      {isAsking && checked && (
        <RunForm params={checked.params} start={start} close={() => setAsking(false)} />
      )}
    </div>
  );
}

/** The innermost node that is written there. */
function nodeAt(offset: number | undefined, checked: Checked | undefined): string | undefined {
  const around = Object.entries(checked?.written ?? {}).filter(
    ([, { start, end }]) => offset !== undefined && start <= offset && offset <= end,
  );
  return around.sort(([, left], [, right]) => left.end - left.start - (right.end - right.start))[0]?.[0];
}

function diagnosticsOfFile({ diagnostics }: Checked, path: string): Checked['diagnostics'] {
  return diagnostics.filter(({ file }) => file === path);
}
