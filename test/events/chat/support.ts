import type { Message } from '../../../features/events/chat/store';

export const KEY = '5c1f0e7a9b3d2c4e6f80';

export function messageWith(question?: Partial<Message['question']>, message = 'Ship it?'): Message {
  return {
    key: KEY,
    place: { chat: '-100', id: '1' },
    notice: { title: 'release needs you', message, command: 'tenuto approve release review-1' },
    run: 'release',
    spool: 'first-run',
    question: question && { id: 'review-1', askedAt: '', kind: 'approval', canRetry: false, ...question },
    worker: 'poster',
    origin: { project: '/nowhere', cwd: '/nowhere', shell: { TENUTO_NOTIFY_TELEGRAM_USERS: '41' } },
  };
}
