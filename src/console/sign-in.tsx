import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ApiError, ask, hasToken, setToken } from './client.js';
import { useFocused, useText } from './parts/field.js';
import { Page } from './parts/layout.js';
import { Note, TroubleNote } from './parts/states.js';
import { useTask } from './parts/task.js';
import type { Access } from './session.js';

const WRONG = {
  code: 'unauthorized',
  message: 'The service does not know this token.',
  remedy: 'Give the value of `server.token`, or of `server.read_token` to look without changing anything.',
};

export function SignIn(): JSX.Element {
  const field = useFocused(useText(''));
  const [isRevoked] = useState(hasToken);
  const task = useTask(async () => {
    const token = field.current?.value.trim() ?? '';
    // No header can carry anything else.
    const isKnown = /^[ -ÿ]+$/.test(token) && (await ask<{ access: Access }>('access', { token })).access !== 'anyone';
    if (!isKnown) throw new ApiError(WRONG);
    setToken(token);
  });
  return (
    <div class="narrow">
      <Page title="Sign in">
        <form class="card padded stack" onSubmit={task.submit}>
          {isRevoked && (
            <Note tone="warn" isAlert>
              The service no longer accepts the token that this tab had.
            </Note>
          )}
          <label class="field">
            Token
            <input ref={field} type="password" autoComplete="current-password" required />
          </label>
          <p class="muted">This tab keeps it until you sign out or close the tab.</p>
          {task.trouble && <TroubleNote trouble={task.trouble} />}
          <button type="submit" class="primary" aria-busy={task.isBusy}>
            Sign in
          </button>
        </form>
      </Page>
    </div>
  );
}
