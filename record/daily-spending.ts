import { join } from 'node:path';
import { z } from 'zod';
import { dayOf, startOf } from '../protocol/days';
import { readJson, writeDurably } from '../storage/files';
import { SpendLog } from './spend-log';

const answersSchema = z.object({
  day: z.string(),
  raisedUsd: z.number().optional(),
  /** What had been spent when a person said no. */
  declinedAtUsd: z.number().optional(),
});

type Answers = z.infer<typeof answersSchema>;

/** Where a home stands with its daily budget. */
export interface Today {
  spentUsd: number;
  /** The setting, or what a person has raised it to for today. */
  capUsd: number;
  /** They have said no to more than this cap. */
  isDeclined: boolean;
}

/** What a home has spent today, and what people have said to spending more. Both start afresh at midnight. */
export class DailySpending {
  private current?: { day: string; log: SpendLog };

  constructor(private readonly homePath: string) {}

  today(settingUsd: number): Today {
    const { day, log } = this.now();
    const { raisedUsd = 0, declinedAtUsd = 0 } = this.answers();
    const sum = log
      .between(startOf(day), startOf(day, 1))
      .reduce((usd, { costUsd, isImported }) => (isImported ? usd : usd + costUsd), 0);
    const capUsd = Math.max(settingUsd, raisedUsd);
    return { spentUsd: Math.round(sum * 1e9) / 1e9, capUsd, isDeclined: capUsd <= declinedAtUsd };
  }

  /** With no amount, the answer is no. */
  answer(raisedUsd?: number): Promise<void> {
    const answer = raisedUsd ? { raisedUsd } : { declinedAtUsd: this.today(0).spentUsd };
    return writeDurably(
      this.answersFile(),
      JSON.stringify({ ...this.answers(), ...answer } satisfies Answers),
    );
  }

  private answers(): Answers {
    const { day } = this.now();
    const answers = answersSchema.safeParse(readJson(this.answersFile())).data;
    return answers?.day === day ? answers : { day };
  }

  private answersFile(): string {
    return join(this.now().log.folder, 'answers.json');
  }

  /** Each day has a reader of its own, so that a worker does not keep every charge that it has ever read. */
  private now(): { day: string; log: SpendLog } {
    const day = dayOf(Date.now());
    if (this.current?.day !== day) this.current = { day, log: new SpendLog(this.homePath) };
    return this.current;
  }
}
