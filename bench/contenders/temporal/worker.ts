import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import * as activities from './activities';

async function main([address, taskQueue = '', codePath = '']: string[]): Promise<void> {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const worker = await Worker.create({
    connection: await NativeConnection.connect({ address }),
    taskQueue,
    activities,
    workflowBundle: { codePath },
    stickyQueueScheduleToStartTimeout: '1s',
  });
  process.send?.('ready');
  await worker.run();
}

void main(process.argv.slice(2));
