import { join } from 'node:path';
import type { Engine } from '../../client/engine';
import { listRuns, OPEN } from '../../client/run-lookup';
import { hasClosed, type RunInfo, summaryOf } from '../../client/summary';
import { RECORD_KEY } from '../../protocol/names';
import { NO_USAGE, subtractUsage, type Usage } from '../../protocol/usage';
import { quoted } from '../../protocol/visibility';
import { rebuild } from '../../record/rebuild';
import { historiesOf } from '../../record/rebuild/history';
import { loadRecord } from '../../record/record-store';
import type { RunRecord } from '../../record/run-record';
import type { Charge, SpendLog } from '../../record/spend-log';
import { digest } from '../../storage/digest';
import { readText, writeDurably } from '../../storage/files';
import { Lock } from '../../storage/lock';
import { isSome, spread } from './spread';

// A run can have spent what the log lacks: before there was a log, or on another machine of its cluster.

/** The server lists a run as closed a little after it has closed, and by a clock of its own. */
const LISTING_LAG_MS = 60_000;
const MANY_RUNS = 200;

/**
 * Adds that to the log for the runs that have ended since the last time, and returns it for those that are open. Only
 * the difference is ever added, so an import that is cut short or repeated doubles nothing.
 */
export function importUnlogged(engine: Engine, log: SpendLog): Promise<Charge[]> {
  const { address = 'local', namespace = '' } = engine.remote ?? {};
  const mark = join(log.folder, `imported-${digest(`${address} ${namespace}`, 12)}`);
  return Lock.during(join(log.folder, 'import.lock'), async () => {
    const last = readText(mark);
    const next = new Date(Date.now() - LISTING_LAG_MS).toISOString();
    // The runs are listed first, because a request is in the log before its run has heard of it.
    const runs = await listRuns(engine, last ? [`(${OPEN} OR CloseTime > ${quoted(last)})`] : []);
    const lacking = lackingIn(log, runs);
    if (lacking.length >= MANY_RUNS) engine.notice(`Reading what ${lacking.length} earlier runs have cost.`);

    const { settings } = engine.workspace;
    const ofOpenRuns: Charge[] = [];
    for (const { info, logged } of lacking) {
      const record = hasClosed(info) ? await recordOf(engine, info) : undefined;
      const run = summaryOf(info);
      const rest = lessAll(record?.carried.ledger.usage ?? run.usage, logged);
      const charges = spread(rest, { run, record, logged }, settings);
      if (hasClosed(info)) for (const charge of charges) log.add(charge);
      else ofOpenRuns.push(...charges);
    }
    await writeDurably(mark, next);
    return ofOpenRuns;
  });
}

export function byRun(charges: Charge[]): Map<string, Charge[]> {
  const runs = new Map<string, Charge[]>();
  for (const charge of charges) if (!runs.get(charge.run)?.push(charge)) runs.set(charge.run, [charge]);
  return runs;
}

/** The whole log is read only for a run that the recent part does not explain, such as one that was resumed. */
function lackingIn(log: SpendLog, runs: RunInfo[]): { info: RunInfo; logged: Charge[] }[] {
  const lacking = (infos: RunInfo[], from?: number): { info: RunInfo; logged: Charge[] }[] => {
    const charges = byRun(infos.length > 0 ? log.between(from) : []);
    return infos
      .map((info) => ({ info, logged: charges.get(info.workflowId) ?? [] }))
      .filter(({ info, logged }) => {
        // A run that was terminated never heard the last from its agents.
        if (info.status.name === 'TERMINATED' && logged.length === 0) return true;
        return isSome(lessAll(summaryOf(info).usage, logged));
      });
  };
  const earliest = runs.reduce((at, { startTime }) => Math.min(at, startTime.getTime()), Infinity);
  return lacking(lacking(runs, earliest).map(({ info }) => info));
}

function lessAll(usage: Usage, charges: Charge[]): Usage {
  const rest = charges.reduce(subtractUsage, usage);
  return rest.costUsd < 0 ? NO_USAGE : rest;
}

/** Absent if it cannot be read. The run's total is then all that is known. */
function recordOf(engine: Engine, { workflowId, runId, memo }: RunInfo): Promise<RunRecord | undefined> {
  const { home } = engine;
  const hash = memo?.[RECORD_KEY];
  const record =
    typeof hash === 'string'
      ? loadRecord(home.blobs, hash)
      : engine.call((client) => rebuild(historiesOf(client), home, workflowId, runId));
  return record.catch(() => undefined);
}
