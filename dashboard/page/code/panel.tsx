import { Crosshair, Network, X } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { counted } from '../../../display/words';
import type { Box, CodeView, Details, RunImpact, Some } from '../../../features/search/graph/view/shapes';
import type { Actions } from './canvas';
import { ChangeMark, GuessMark, ItemText, KindIcon } from './items';

interface Props {
  view: CodeView;
  focus?: string;
  actions: Actions;
  showOnMap: (id: string) => void;
}

export function Panel(props: Props): ReactNode {
  const { details, impact } = props.view;
  return (
    <aside className="stack" aria-label="Details" key={details?.id}>
      {details ? (
        <Chosen {...props} details={details} />
      ) : impact ? (
        <Impact impact={impact} choose={props.actions.choose} />
      ) : (
        <Guide />
      )}
    </aside>
  );
}

function Chosen({ details, view, focus, actions, showOnMap }: Props & { details: Details }): ReactNode {
  const { id, kind, label, detail, trail, reach, usedBy, uses } = details;
  // In columns, what is listed need not be drawn.
  const go = view.columns ? actions.focus : actions.choose;
  return (
    <>
      <div className="row">
        <KindIcon kind={kind} />
        <h2 className="grow">{label}</h2>
        {id !== focus && (
          <button className="quiet" aria-label="Close" onClick={() => actions.choose(undefined)}>
            <X size={15} />
          </button>
        )}
      </div>
      <p className="code-trail muted">
        {trail.map((item) => (
          <Fragment key={item.id}>
            <button onClick={() => go(item.id)}>{item.label}</button>
            {item.kind === 'folder' ? ' / ' : ' · '}
          </Fragment>
        ))}
        {detail || kind}
      </p>
      <div className="row wrap">
        {id !== focus && (
          <button onClick={() => actions.focus(id)}>
            <Crosshair size={15} /> Focus
          </button>
        )}
        {view.columns && (
          <button onClick={() => showOnMap(id)}>
            <Network size={15} /> Show on the map
          </button>
        )}
      </div>
      {reach > 0 && <p className="muted">A change here can reach {counted(reach, 'file')}.</p>}
      <List title="Used by" tone="user" some={usedBy} choose={go} none="Nothing in the project uses it." />
      <List title="Uses" tone="used" some={uses} choose={go} none="It uses nothing else in the project." />
    </>
  );
}

function Impact({ impact, choose }: { impact: RunImpact; choose: (id: string) => void }): ReactNode {
  const { changed, dependents, others } = impact;
  return (
    <>
      <List title="Changed" tone="used" some={changed} choose={choose} none="No code." />
      {others > 0 && (
        <p className="muted">The run also changed {counted(others, 'file')} that the graph does not have.</p>
      )}
      <List title="Depend on them" tone="user" some={dependents} choose={choose} none="No other file." />
    </>
  );
}

interface ListProps {
  title: string;
  tone: string;
  some: Some<Box>;
  none: string;
  choose: (id: string) => void;
}

function List({ title, tone, some: { items, total }, none, choose }: ListProps): ReactNode {
  return (
    <section className={`code-list ${tone}`} aria-label={title}>
      <h3>
        {title} <i className="count">{total}</i>
      </h3>
      {items.map((item) => (
        <button key={item.id} className="code-item" title={item.id} onClick={() => choose(item.id)}>
          <ItemText item={item} />
          {item.change && <ChangeMark change={item.change} />}
          {item.isGuess && <GuessMark />}
        </button>
      ))}
      {total === 0 && <p className="muted">{none}</p>}
      {total > items.length && (
        <p className="muted">
          And {total - items.length} more. <code>tenuto code impact</code> lists them all.
        </p>
      )}
    </section>
  );
}

function Guide(): ReactNode {
  return (
    <>
      <h2>What depends on what</h2>
      <p className="muted">
        Each box stands above the ones that it depends on. Only the main links are drawn at first.
      </p>
      <p className="muted">
        Choose a box to see all of its links. Expand it to go down to files and symbols.
      </p>
      <ul className="code-legend">
        <li className="user">Uses the chosen box</li>
        <li className="used">Is used by it</li>
        <li className="guess">A guess by name</li>
      </ul>
    </>
  );
}
