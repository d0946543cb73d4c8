export { TenutoError, UsageError } from '../project/errors';
