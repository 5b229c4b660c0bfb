// What Linux tells about a process. Elsewhere, or without a process id, every figure is NaN.
import { readFileSync } from 'node:fs';

/** USER_HZ, which does not follow the kernel's own tick. */
const TICKS_PER_SECOND = 100;
/** Fields of /proc/PID/stat, counted from 1 as in proc(5). Each is followed by its system time. */
const USER_TIME = 14;
const CHILDREN_USER_TIME = 16;

function read(pid: number | undefined, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

function seconds(pid: number | undefined, field: number): number {
  // The second field is the program's name, which may hold spaces.
  const fromThird = read(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ');
  return (Number(fromThird[field - 3]) + Number(fromThird[field - 2])) / TICKS_PER_SECOND;
}

export const cpuSeconds = (pid?: number) => seconds(pid, USER_TIME);

/** Of all children of this process that have ended. */
export const childrenCpuSeconds = () => seconds(process.pid, CHILDREN_USER_TIME);

/** The most that has been resident so far. */
export const peakMegabytes = (pid?: number) => (Number(/VmHWM:\s*(\d+)/.exec(read(pid, 'status'))?.[1]) * 1024) / 1e6;
