import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { EntityInfo } from '../index.js';

export type Access = 'admin' | 'reader' | 'anyone';

/** What every page may rely on. */
export interface Session {
  isAdmin: boolean;
  entities: EntityInfo[];
}

export const SessionContext = createContext<Session>({ isAdmin: false, entities: [] });
export const useSession = (): Session => useContext(SessionContext);
