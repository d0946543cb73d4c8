import { CircleDollarSign } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { amountOf, type CostReport, guessNote } from '../../../features/cost/rows';
import { dollars } from '../../../protocol/usage';
import { useApi } from '../data/api';
import { Empty, Page, Problem, Table } from '../parts/basics';
import { DayChart } from './chart';
import { type Series, seriesOf, type Split } from './series';

const RANGES = [7, 30, 90];
const SPLITS: Record<Split, string> = { flow: 'Flow', model: 'Model', project: 'Project' };
const FIRST_ROWS = 12;

const tokens = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });

export function Cost(): ReactNode {
  const [days, setDays] = useState(30);
  const [split, setSplit] = useState<Split>('flow');
  const { data: report, error } = useApi<CostReport>(`/cost?days=${days}`, 5000);
  const series = seriesOf(report?.rows ?? [], split);
  const tools = (
    <>
      <select aria-label="Split" value={split} onChange={({ target }) => setSplit(target.value as Split)}>
        {Object.keys(SPLITS).map((one) => (
          <option key={one} value={one}>
            By {one}
          </option>
        ))}
      </select>
      <select aria-label="Range" value={days} onChange={({ target }) => setDays(Number(target.value))}>
        {RANGES.map((count) => (
          <option key={count} value={count}>
            Last {count} days
          </option>
        ))}
      </select>
    </>
  );
  return (
    <Page title="Cost" tools={tools}>
      <Problem error={error} />
      {report && <Totals report={report} days={days} />}
      {report && series.length === 0 && (
        <Empty Icon={CircleDollarSign} title={`Nothing was spent in the last ${days} days`}>
          Each request to a model shows here, from every project.
        </Empty>
      )}
      {report && series.length > 0 && (
        <>
          <DayChart report={report} split={split} series={series} />
          <Breakdown key={split} title={SPLITS[split]} series={series} totalUsd={report.total.costUsd} />
          {report.total.guessedUsd > 0 && <p className="muted">{guessNote(report.rows)}</p>}
        </>
      )}
    </Page>
  );
}

function Totals({ report: { total, today }, days }: { report: CostReport; days: number }): ReactNode {
  const { spentUsd, budgetUsd } = today;
  return (
    <div className="cost-totals">
      <section className="card" aria-label="Today">
        <span className="muted">Today</span>
        <b>{dollars(spentUsd)}</b>
        <span className="muted">
          {budgetUsd === null ? 'The daily budget is off' : `of a daily budget of ${dollars(budgetUsd)}`}
        </span>
        {budgetUsd !== null && (
          <Share of={spentUsd / budgetUsd} colour={spentUsd < budgetUsd ? 'series-0' : 'spent'} />
        )}
      </section>
      <section className="card" aria-label="Total">
        <span className="muted">Last {days} days</span>
        <b>{amountOf(total)}</b>
        <span className="muted">
          {tokens.format(total.inputTokens)} tokens in, {tokens.format(total.outputTokens)} out
        </span>
      </section>
    </div>
  );
}

function Breakdown({
  title,
  series,
  totalUsd,
}: {
  title: string;
  series: Series[];
  totalUsd: number;
}): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <div className="stack cost-breakdown">
      <Table heads={[title, 'Share', 'Tokens in', 'Tokens out', 'Cost']}>
        {series.slice(0, showsAll ? undefined : FIRST_ROWS).map((one) => (
          <tr key={one.name}>
            <td title={one.name}>
              <i className={`swatch ${one.colour}`} /> {one.label}
            </td>
            <td>
              <Share of={totalUsd > 0 ? one.costUsd / totalUsd : 0} colour={one.colour} />
            </td>
            <td>{tokens.format(one.inputTokens)}</td>
            <td>{tokens.format(one.outputTokens)}</td>
            <td>{amountOf(one)}</td>
          </tr>
        ))}
      </Table>
      {!showsAll && series.length > FIRST_ROWS && (
        <button onClick={() => setShowsAll(true)}>Show all {series.length}</button>
      )}
    </div>
  );
}

function Share({ of, colour }: { of: number; colour: string }): ReactNode {
  return (
    <div className="share" role="img" aria-label={`${Math.round(of * 100)}%`}>
      <i className={colour} style={{ width: `${Math.min(1, of) * 100}%` }} />
    </div>
  );
}
