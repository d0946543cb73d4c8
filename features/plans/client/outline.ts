import type { Item } from '../record';
import type { PlanRepository } from './repository';

/** What a plan's record alone tells. It takes neither git nor the server, so it is cheap to read for all plans. */
export interface PlanOutline {
  name: string;
  /** The id of its runs. Absent until it has had one. */
  runId?: string;
  /** Reviews and recorded decisions, the closed ones too, each with the title of its task. */
  items: (Item & { title?: string })[];
}

export function outlineOf(repo: PlanRepository, name: string): PlanOutline {
  const record = repo.folder(name).read();
  if (!record) return { name, items: [] };
  const titles = new Map([...record.plan.tasks, ...record.rounds].map(({ id, title }) => [id, title]));
  const items = record.items.map((item) => ({ ...item, title: item.task && titles.get(item.task) }));
  return { name, runId: record.run, items };
}
