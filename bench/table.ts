import type { Figures } from './workloads/workload';

/** Every figure that was measured, printed as Markdown. */
export class Table {
  private readonly rows = new Map<string, Record<string, number[]>>();

  constructor(private readonly contenders: string[]) {}

  add(contender: string, figures: Figures): void {
    for (const [label, figure] of Object.entries(figures)) {
      const row = this.rows.get(label) ?? {};
      (row[contender] ??= []).push(figure);
      this.rows.set(label, row);
    }
  }

  toString(): string {
    const head = ['', ...this.contenders];
    const body = [...this.rows].map(([label, row]) => [
      label,
      ...this.contenders.map((name) => cell(row[name])),
    ]);
    return [head, head.map(() => '---'), ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
  }
}

/** The median, then the least and the most. */
function cell(figures: number[] = []): string {
  const sorted = figures
    .toSorted((left, right) => left - right)
    .map((one) => Number(one.toPrecision(one < 10 ? 2 : 3)));
  const median = sorted[Math.floor(sorted.length / 2)];
  return sorted.length > 1 ? `${median} (${sorted[0]}–${sorted.at(-1)})` : `${median ?? ''}`;
}
