// A job's log and its summary hide the same as a notification does.
export { hidingSecrets } from '../../../activities/published-secrets';
