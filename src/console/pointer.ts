/** A menu of the browser can swallow the release. */
const LONGEST_PRESS_MS = 1000;

let press: Promise<void> | undefined;
let release: (() => void) | undefined;

addEventListener('pointerdown', () => {
  press = new Promise((resolve) => {
    release = resolve;
    setTimeout(resolve, LONGEST_PRESS_MS);
  });
});
// The click follows the release in the same task.
for (const type of ['pointerup', 'pointercancel']) addEventListener(type, () => release && setTimeout(release));

/** A click is lost if its target moves between the press and the release. */
export const afterClick = (): Promise<void> | undefined => press;
