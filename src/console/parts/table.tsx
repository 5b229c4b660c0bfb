import type { ComponentChildren, JSX } from 'preact';

export interface Column<Row> {
  name: string;
  cell(row: Row): ComponentChildren;
  isNumber?: boolean;
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rows: Row[];
  class?: string;
  keyOf(row: Row): string;
}

/** On a phone each row becomes a block, in which the cells carry their column's name. */
export function Table<Row>({ columns, rows, keyOf, class: look }: TableProps<Row>): JSX.Element {
  return (
    <table class={look}>
      <thead>
        <tr>
          {columns.map(({ name, isNumber }) => (
            <th key={name} scope="col" class={isNumber ? 'number' : undefined}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ name, cell, isNumber }) => (
              <td key={name} data-name={name} class={isNumber ? 'number' : undefined}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
