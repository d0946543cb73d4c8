import type { Client, WorkflowExecutionInfo } from '@temporalio/client';
import type { Payload } from '@temporalio/common';
import { historyPages, unlessNotFound } from '../history';
import type { Home } from '../home';
import { claimIn } from '../payloads';

/** A blob's hash, or the Temporal run id that a spool is named after. */
const NAME = /[0-9a-f]{64}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/**
 * Finds what a cluster still needs: whatever a retained history or a schedule names, and whatever those
 * blobs name in turn. It knows no format, so no new kind of reference can escape it.
 */
export class ReferenceScan {
  readonly needs = new Set<string>();
  /** What was stored after this may be needed without being named yet. */
  asOf = Date.now();
  private readonly unread: string[] = [];

  constructor(
    private readonly home: Home,
    private readonly client: Client,
    private readonly blobs: Set<string>,
    private readonly spools: Set<string>,
  ) {}

  /** Throws if anything cannot be read, since what that names is then unknown. */
  async take(runsQuery: string): Promise<this> {
    const { client, home } = this;
    const { namespace } = client.options;
    const ownQueues = new Set(home.workerNames().map((name) => home.worker(name).state()?.taskQueue));
    for await (const { scheduleId } of client.schedule.list()) {
      const schedule = client.workflowService.describeSchedule({ namespace, scheduleId });
      this.look(await schedule.catch(unlessNotFound));
    }
    for await (const run of client.workflow.list({ query: runsQuery })) {
      await this.lookAtRun(run, ownQueues.has(run.taskQueue)).catch(unlessNotFound);
    }
    for (let hash; (hash = this.unread.pop());) this.look(await home.blobs.get(hash));
    return this;
  }

  private async lookAtRun(run: WorkflowExecutionInfo, isOurs: boolean): Promise<void> {
    const { workflowService, options } = this.client;
    const { workflowId, runId, status, startTime } = run;
    const request = { namespace: options.namespace, execution: { workflowId, runId } };
    if (status.name === 'RUNNING') {
      // An activity's result may lie in its spool for as long as its worker is down.
      const { pendingActivities } = await workflowService.describeWorkflowExecution(request);
      if (pendingActivities.length > 0) this.asOf = Math.min(this.asOf, startTime.getTime());
    }
    this.look(runId);
    for await (const events of historyPages(this.client, request.execution)) this.look(events, isOurs);
  }

  /** A blob that a run of ours claims is read even if it was not listed, so that its absence stops the scan. */
  private look(value: unknown, isOurs = false): void {
    if (value instanceof Uint8Array) return this.look(this.home.cipher.decrypt(value).toString('latin1'));
    if (typeof value === 'string') {
      for (const [name] of value.matchAll(NAME)) this.need(name);
    } else if (typeof value === 'object' && value !== null) {
      const claimed = 'data' in value ? claimIn(value as Payload)?.claimData.sha256 : undefined;
      if (isOurs && claimed && !this.blobs.has(claimed)) this.unread.push(claimed);
      for (const part of Object.values(value)) this.look(part, isOurs);
    }
  }

  private need(name: string): void {
    if (this.needs.has(name)) return;
    if (this.blobs.has(name)) this.unread.push(name);
    // A copy, because a match keeps the whole text that it was found in alive.
    if (this.blobs.has(name) || this.spools.has(name)) this.needs.add(Buffer.from(name).toString());
  }
}
