export { printable, printableLine } from '../../client/display/printable';
