import { readPartialNotifySettings } from '../../../project/settings/notify';
import { readSettings } from '../../../project/settings/read';
import { readEnvironment, variablesOf } from '../../../project/variables';
import { digest } from '../../../storage/digest';
import type { Update } from './bot';
import { keyIn, offerIn, SECRET_REFUSAL } from './content';
import { type ServiceName, setupOf } from './setup';
import type { BotStore, Entry, Message } from './store';

export interface Intake {
  home: string;
  service: ServiceName;
  store: BotStore;
}

let lastOrder = 0;

/** Puts an update in the inbox, once. Of one that is refused, the text is not kept. */
export async function admit(intake: Intake, update: Update): Promise<void> {
  const { store } = intake;
  const message = await messageOf(update, store);
  if (!message && !update.isForBot) return;
  const identity = { id: digest(`${store.name} ${update.id}`, 24), key: message?.key };
  if (store.hasTaken(identity)) return;
  const order = (lastOrder = Math.max(Date.now(), lastOrder + 1));

  const refusal = message ? refusalOf(update, message, intake) : guidanceFor(update);
  if (message && refusal === undefined)
    return store.saveEntry({
      ...identity,
      order,
      worker: message.worker,
      update,
      task: taskOf(update, message),
    });
  const task = { type: 'respond', text: refusal ?? '' } as const;
  await store.saveEntry({ ...identity, order, update: { ...update, text: '' }, task });
}

async function messageOf({ kind, target, text }: Update, store: BotStore): Promise<Message | undefined> {
  if (kind === 'text') return undefined;
  const known =
    store.messageAt(target) ?? (await store.whilePosting(() => Promise.resolve(store.messageAt(target))));
  if (known || kind !== 'tap') return known;

  // When the service's acknowledgement was lost, the message was posted again. This is the first copy.
  const key = keyIn(text);
  const twin = key === undefined ? undefined : store.messageWith(key);
  if (twin?.place.chat !== target.chat) return undefined;
  const copy = { ...twin, place: target, closedAt: undefined };
  await store.saveMessage(copy);
  return copy;
}

function refusalOf(update: Update, message: Message, intake: Intake): string | undefined {
  const { kind, user, text } = update;
  if (kind === 'reply' && message.question?.secret)
    return `${SECRET_REFUSAL} Your reply was not kept. Delete it here too.`;
  const users = usersFor(message, intake);
  if (!users) return "The project's settings cannot be read, so nobody may answer. `tenuto doctor` says why.";
  if (!users.includes(user.id))
    return `You may not answer here. Your id, ${user.id}, is not in TENUTO_NOTIFY_${intake.service.toUpperCase()}_USERS.`;
  if (kind === 'tap') return offerIn(text, message) ? undefined : 'That is not a button of this message.';
  return text.trim() ? undefined : 'Only text can be passed on.';
}

/** Read each time, so that someone who is taken off the list cannot answer what was asked before. */
function usersFor(
  { origin: { project, cwd, shell } }: Message,
  { home, service }: Intake,
): string[] | undefined {
  try {
    const variables = variablesOf(readEnvironment(project, cwd, { ...shell, TENUTO_HOME: home }));
    const { notify } = readSettings(project, home, variables);
    return setupOf(service, readPartialNotifySettings(notify, variables), variables).users;
  } catch {
    return undefined;
  }
}

/** Words that were written while the message still asked are an answer, however late they come. */
function taskOf({ kind, sentAt }: Update, { question, closedAt = Infinity }: Message): Entry['task'] {
  return { type: kind === 'tap' || (question && sentAt < closedAt) ? 'answer' : 'tell' };
}

function guidanceFor(update: Update): string {
  const { kind } = update;
  if (kind === 'tap') return 'Tenuto has no open question for this button.';
  if (kind === 'reply')
    return 'Nothing was passed on, since that is not a message of a run that is going on.';
  return `${idsIn(update)} To answer a run or tell its agent something, reply to one of its messages.`;
}

export function idsIn({ user, target }: Update): string {
  return `Your id is ${user.id}, and this chat's is ${target.chat}.`;
}
