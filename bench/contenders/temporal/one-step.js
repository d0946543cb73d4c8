// The least that a command line can do. It is JavaScript so that no compiler adds to its time.
const { randomUUID } = require('node:crypto');
const { Client, Connection } = require('@temporalio/client');

async function main([address, taskQueue]) {
  const connection = await Connection.connect({ address });
  const args = [{ kind: 'sequence', commands: ['true'] }, process.cwd()];
  await new Client({ connection }).workflow.execute('sequence', {
    workflowId: randomUUID(),
    taskQueue,
    args,
  });
  await connection.close();
}

void main(process.argv.slice(2));
