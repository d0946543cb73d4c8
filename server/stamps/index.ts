// Where the server has no network of its own, any user can reach it around the guard. So the guard stamps what the
// owner sends, and hands the owner's workers only what has a stamp.
import type { Socket } from 'node:net';
import type { temporal } from '@temporalio/proto';
import { stampCommand } from './commands';
import { FACTS, taskIn } from './facts';
import { HistoryCheck } from './history';
import { grpcRelay, type Reply, type Send, Upstream } from './relay';
import { Schedules } from './schedules';
import { codersOf, type Method, type Request, type Response, Service, SERVICE_PATH } from './service';
import { dropCarrier, type Stamps } from './stamps';

/** `send` passes the request on as it then is. The caller gets the response as the handler leaves it. */
type Handler<M extends Method> = (
  request: Request<M>,
  send: () => Promise<Response<M> | undefined>,
) => Promise<unknown>;
type Handlers = { [M in Method]?: Handler<M> };

interface Run {
  workflowExecution?: temporal.api.common.v1.IWorkflowExecution | null;
  history?: temporal.api.history.v1.IHistory | null;
}

export function stampingRelay(to: { host: string; port: number }, stamps: Stamps): (socket: Socket) => void {
  const upstream = new Upstream(`http://${to.host}:${to.port}`);
  const handlers = handlersFor(stamps, new Service(upstream));
  const relay = grpcRelay(upstream, (path, message, send) => {
    const method = path.replace(SERVICE_PATH, '') as Method;
    const handler = handlers[method];
    return handler ? handle(method, handler, message, send) : send(message);
  });
  return (socket) => relay.emit('connection', socket);
}

async function handle<M extends Method>(
  method: M,
  handler: Handler<M>,
  message: Uint8Array,
  send: Send,
): Promise<Reply> {
  const [requests, responses] = codersOf(method);
  const request = requests.decode(message);
  let reply: Reply = { trailers: {} };
  let response: Response<M> | undefined;
  await handler(request, async () => {
    reply = await send(requests.encode(request).finish());
    return (response = reply.message && responses.decode(reply.message));
  });
  return response ? { ...reply, message: responses.encode(response).finish() } : reply;
}

function handlersFor(stamps: Stamps, service: Service): Handlers {
  const schedules = new Schedules(stamps, service);

  /** Cleans the history, and ends the run if a stranger has had a hand in it. */
  async function mayGoOn(namespace: string, { workflowExecution, history }: Run): Promise<boolean> {
    const check = new HistoryCheck(stamps, schedules, namespace, workflowExecution?.workflowId ?? '');
    const reason = await check.clean(history?.events ?? []);
    if (reason) await service.call('TerminateWorkflowExecution', { namespace, workflowExecution, reason });
    for (const event of history?.events ?? [])
      dropCarrier(
        (event.workflowExecutionStartedEventAttributes ?? event.workflowExecutionSignaledEventAttributes)
          ?.input,
      );
    return !reason;
  }

  return {
    StartWorkflowExecution(request, send) {
      request.input = stamps.onPayloads(request.input, FACTS.start(request.workflowId, request.workflowType));
      return send();
    },
    SignalWorkflowExecution(request, send) {
      const facts = FACTS.signal(request.workflowExecution?.workflowId, request.signalName);
      request.input = stamps.onPayloads(request.input, facts);
      return send();
    },
    SignalWithStartWorkflowExecution(request, send) {
      const { workflowId, workflowType, signalName } = request;
      request.input = stamps.onPayloads(request.input, FACTS.start(workflowId, workflowType));
      request.signalInput = stamps.onPayloads(request.signalInput, FACTS.signal(workflowId, signalName));
      return send();
    },
    ResetWorkflowExecution(request, send) {
      request.reason = stamps.onText(request.reason, FACTS.reset(request.workflowExecution?.workflowId));
      return send();
    },
    RespondActivityTaskCompleted(request, send) {
      const { workflowId, scheduledEventId } = taskIn(request.taskToken);
      request.result = stamps.onPayloads(request.result, FACTS.report(workflowId, scheduledEventId));
      return send();
    },
    RespondActivityTaskFailed(request, send) {
      const { workflowId, scheduledEventId } = taskIn(request.taskToken);
      request.identity = stamps.onText(request.identity, FACTS.report(workflowId, scheduledEventId));
      return send();
    },
    RespondQueryTaskCompleted(request, send) {
      request.queryResult = stamps.onPayloads(request.queryResult, FACTS.query());
      return send();
    },
    async RespondWorkflowTaskCompleted(request, send) {
      const task = taskIn(request.taskToken);
      request.identity = stamps.onText(
        request.identity,
        FACTS.report(task.workflowId, task.scheduledEventId),
      );
      for (const command of request.commands) stampCommand(stamps, command, task);
      for (const result of Object.values(request.queryResults))
        result.answer = stamps.onPayloads(result.answer, FACTS.query());
      const response = await send();
      if (response?.workflowTask && !(await mayGoOn(request.namespace, response.workflowTask)))
        response.workflowTask = null;
    },

    async PollWorkflowTaskQueue({ namespace }, send) {
      const task = await send();
      if (task && !(await mayGoOn(namespace, task))) empty(task);
    },
    async PollActivityTaskQueue(_, send) {
      const task = await send();
      if (!task?.taskToken.length || stamps.predates(task.scheduledTime)) return;
      const facts = FACTS.activity(task.workflowExecution?.runId, task.activityId, task.activityType);
      if (stamps.isOnPayloads(task.input, facts)) dropCarrier(task.input);
      else empty(task);
    },
    async QueryWorkflow(_, send) {
      const result = (await send())?.queryResult;
      if (result && !stamps.isOnPayloads(result, FACTS.query()))
        throw new Error("the query was answered by a worker that is not the owner's");
    },
    async GetWorkflowExecutionHistory({ namespace, execution }, send) {
      await mayGoOn(namespace, { workflowExecution: execution, history: (await send())?.history });
    },

    CreateSchedule: (request, send) =>
      schedules.change(request, { schedule: request.schedule, patch: request.initialPatch }, send),
    UpdateSchedule: (request, send) => schedules.change(request, { schedule: request.schedule }, send),
    PatchSchedule: (request, send) => schedules.change(request, { patch: request.patch }, send),
    DeleteSchedule: (request, send) => schedules.change(request, {}, send),
    async DescribeSchedule(request, send) {
      const description = await send();
      if (description) await schedules.clean(request, description);
    },
  };
}

/** As from a poll that found no task. */
function empty(task: object): void {
  for (const field of Object.keys(task)) Reflect.deleteProperty(task, field);
}
