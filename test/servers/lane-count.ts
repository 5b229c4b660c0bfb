/**
 * How many live files run at once. Each lane has servers of its own, since a file replaces the data in the stores.
 * A server that the environment supplies exists once, and a few files are not worth a second set.
 */
export const LANES =
  Object.keys(process.env).some((name) => /^TEST_\w+_URL$/.test(name)) ||
  (process.env.TEST_SERVERS && process.env.CI !== 'true')
    ? 1
    : 2;
