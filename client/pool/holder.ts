import type { Client, WorkflowClientInterceptor } from '@temporalio/client';
import { HOLDER_KEY, holderIn, isPool } from '../../protocol/pool';
import { unlessMissing } from '../missing';

/**
 * Says which worker holds a run that is started in a pool: for a resumed run the one that has its files,
 * else this folder's own. With neither, the run finds one itself.
 */
export function holderInterceptor(
  client: () => Client,
  member: () => string | undefined,
): WorkflowClientInterceptor {
  return {
    async startWithDetails(input, next) {
      const { taskQueue, workflowId, args, memo } = input.options;
      if (!isPool(taskQueue)) return next(input);
      // Only a resumed run has a second argument: what it carries over.
      const holder = args.length > 1 ? await earlierHolder(client(), workflowId) : member();
      if (!holder) return next(input);
      return next({ ...input, options: { ...input.options, memo: { ...memo, [HOLDER_KEY]: holder } } });
    },
  };
}

async function earlierHolder(client: Client, id: string): Promise<string | undefined> {
  return holderIn((await client.workflow.getHandle(id).describe().catch(unlessMissing))?.memo);
}
