/** In case the release never arrives. */
const LONGEST_PRESS_MS = 3000;

let press: Promise<void> | undefined;
let release: (() => void) | undefined;

addEventListener('pointerdown', ({ button, target }) => {
  // The browser's own menus swallow the release.
  if (button !== 0 || (target as Element).closest('select')) return;
  press = new Promise((resolve) => {
    release = resolve;
    setTimeout(resolve, LONGEST_PRESS_MS);
  });
});
// The click follows the release in the same task.
for (const type of ['pointerup', 'pointercancel']) addEventListener(type, () => release && setTimeout(release));

/** A click is lost if its target moves between the press and the release. */
export const afterClick = (): Promise<void> | undefined => press;
