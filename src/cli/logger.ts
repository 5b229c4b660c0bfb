import type { Logger } from '../index.js';

function writer(level: keyof Logger): Logger['info'] {
  return (fields, message) => console.error(JSON.stringify({ time: new Date(), level, message, ...fields }));
}

/** JSON lines on standard error. In a log, a command's pauses matter, and every run of the service. */
export function loggerFor(isService: boolean): Logger | undefined {
  const [info, warn, silent] = [writer('info'), writer('warn'), (): void => {}];
  // A terminal has the progress bar.
  if (process.stderr.isTTY) return isService ? { info: silent, warn } : undefined;
  if (isService) return { info, warn };
  return { info: silent, warn: (fields, message) => 'until' in fields && warn(fields, message) };
}
