/** Asks a search server directly, behind the product's back. A string is sent as NDJSON. */
export async function request(url, method, path, body?): Promise<any> {
  const isText = typeof body === 'string';
  const response = await fetch(url + path, {
    method,
    headers: { 'content-type': isText ? 'application/x-ndjson' : 'application/json' },
    body: isText ? body : JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
  return response.json();
}

/** Every source in an index, by id. */
export async function allSources(url, index): Promise<Map<string, any>> {
  const sources = new Map();
  let page = await request(url, 'POST', `/${index}/_search?scroll=1m`, { size: 2000, sort: ['_doc'] });
  while (page.hits.hits.length > 0) {
    for (const { _id, _source } of page.hits.hits) sources.set(_id, _source);
    page = await request(url, 'POST', '/_search/scroll', { scroll: '1m', scroll_id: page._scroll_id });
  }
  await request(url, 'DELETE', '/_search/scroll', { scroll_id: page._scroll_id });
  return sources;
}

/** Deletes an index with all its generations. */
export async function deleteIndices(url, prefix) {
  for (const { index } of await request(url, 'GET', `/_cat/indices/${prefix}*?format=json&expand_wildcards=all`))
    await request(url, 'DELETE', `/${index}`);
}
