import type { JSX } from 'preact';
import { useSession } from '../session.js';

interface Choice {
  value: string;
  onChange(value: string): void;
}

export function Select(props: Choice & { label: string; options: [value: string, name: string][] }): JSX.Element {
  const { label, value, options, onChange } = props;
  // An address may name what is not on offer, and the field must not then show something else.
  const all = options.some(([one]) => one === value) ? options : [...options, [value, value]];
  return (
    <label class="select">
      <span>{label}</span>
      <select value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
        {all.map(([one, name]) => (
          <option key={one} value={one}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

export function EntitySelect(choice: Choice): JSX.Element | null {
  const { entities } = useSession();
  if (entities.length < 2 && (!choice.value || choice.value === entities[0]?.name)) return null;
  const names = entities.map(({ name }): [string, string] => [name, name]);
  return <Select label="Entity" options={[['', 'All'], ...names]} {...choice} />;
}
