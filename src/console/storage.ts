export interface Kept {
  get(): string | undefined;
  set(value: string | undefined): void;
}

/** A value in the browser's storage. Where that is blocked or full, the value lasts as long as the page. */
export function kept(storage: 'localStorage' | 'sessionStorage', key: string): Kept {
  const attempt = <T>(use: (storage: Storage) => T): T | undefined => {
    try {
      return use(window[storage]);
    } catch {
      return undefined;
    }
  };
  let current = attempt((items) => items.getItem(key)) ?? undefined;
  return {
    get: () => current,
    set(value) {
      current = value;
      attempt((items) => (value === undefined ? items.removeItem(key) : items.setItem(key, value)));
    },
  };
}
