/** As the clocks of the schedule's zone show it, such as `Mon 2027-03-01 08:00`. */
export function clockTime(time: string, timeZone: string): string {
  const date = new Date(time);
  // Swedish dates are written the ISO way.
  const clock = date.toLocaleString('sv-SE', { timeZone }).replace(/:00$/, '');
  return `${date.toLocaleDateString('en', { timeZone, weekday: 'short' })} ${clock}`;
}
