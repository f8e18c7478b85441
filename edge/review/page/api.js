export const $ = (id) => document.getElementById(id);

/** A GET, or with a body a POST. Throws the server's own explanation. */
export async function ask(path, body, patienceMs = body ? 30000 : 5000) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, { ...post, signal: AbortSignal.timeout(patienceMs) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function showImage(image, response) {
  const earlier = image.src;
  image.src = URL.createObjectURL(await response.blob());
  await image.decode();
  URL.revokeObjectURL(earlier);
}
